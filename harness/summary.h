// A campaign as its user sees it: at the start, on the way and at the end.
#pragma once

#include <string>

#include "campaign/campaign.h"
#include "harness/output.h"

namespace tilefuzz::harness {

[[nodiscard]] std::string describeStart(const campaign::Plan& plan,
                                        const campaign::Summary& summary);
// One short line, without its end.
[[nodiscard]] std::string describeProgress(const campaign::Summary& summary);
[[nodiscard]] std::string describeSummary(const campaign::Plan& plan,
                                          const campaign::Summary& summary);
[[nodiscard]] json::Object jsonOf(const campaign::Plan& plan, const campaign::Summary& summary);

// The verdicts, and what became of the programs that have none or two.
[[nodiscard]] std::string describeTally(const campaign::Tally& tally,
                                        const std::string& examples = "");
[[nodiscard]] json::Object jsonOf(const campaign::Tally& tally);
[[nodiscard]] json::Object stagesOf(const campaign::Tally& tally);

}  // namespace tilefuzz::harness
