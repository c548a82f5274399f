// A failure as a file that others can use.
#pragma once

#include <string>

#include "triage/blame.h"
#include "triage/setup.h"

namespace tilefuzz::triage {

// A test for crashes/. It shows the failure, and that the program is right without a planted
// fault, or on the target `good` if there is one.
[[nodiscard]] std::string exportLit(const Setup& setup, const Case& failure, const Blame& blame,
                                    const std::optional<std::string>& good);

// A bug report in Markdown.
[[nodiscard]] std::string exportIssue(const Setup& setup, Judge& judge, const Case& failure,
                                      const Blame& blame);

}  // namespace tilefuzz::triage
