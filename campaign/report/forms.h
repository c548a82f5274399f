// The three forms of a report. Each has a source file of its own.
#pragma once

#include <string>

#include "campaign/report/history.h"

namespace tilefuzz::campaign::report {

// One page, which has no script and loads nothing.
[[nodiscard]] std::string toHtml(const History& history);
// A test case for each finding, which fails if that is news, and one for the last night.
[[nodiscard]] std::string toJunit(const History& history);
// A summary for CI, of the news in full and of the rest in brief.
[[nodiscard]] std::string toMarkdown(const History& history);

}  // namespace tilefuzz::campaign::report
