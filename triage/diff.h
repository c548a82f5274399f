// Shows what a pass did to the code.
#pragma once

#include <string>
#include <string_view>

#include "triage/blame.h"

namespace tilefuzz::triage {

// The hunks of a unified diff, with three lines of context. Empty if the texts have the same lines.
[[nodiscard]] std::string diffLines(std::string_view before, std::string_view after);

// Those hunks under a head that names the pass, or a sentence if there are none.
[[nodiscard]] std::string describeEffect(const std::optional<PassEffect>& effect,
                                         const std::string& pass);

}  // namespace tilefuzz::triage
