#include "campaign/report/history.h"

#include <fmt/format.h>

#include <algorithm>

#include "campaign/report/text.h"

namespace tilefuzz::campaign::report {

std::vector<std::pair<std::string, int64_t>> largestFirst(const Counts& counts) {
  std::vector<std::pair<std::string, int64_t>> sorted(counts.begin(), counts.end());
  std::ranges::sort(sorted, {},
                    [](const auto& each) { return std::pair(-each.second, each.first); });
  return sorted;
}

int64_t NightRecord::programs() const { return sumOf(verdicts); }

int64_t NightRecord::notJudged() const { return sumOf(unjudged); }

double NightRecord::shareOf(int64_t count) const {
  return static_cast<double>(count) / std::max<int64_t>(programs(), 1);
}

std::string NightRecord::release() const {
  constexpr size_t kShortHash = 8;
  return version + (build.empty() ? "" : " (" + build.substr(0, kShortHash) + ")") +
         (faults.empty() ? "" : " + " + faults);
}

int64_t History::count(State state) const {
  return std::ranges::count(findings, state, &FindingRecord::state);
}

bool History::needsAttention() const {
  return count(State::New) + count(State::Returned) + waiting > 0 ||
         (judgedNothing() && tonight().finished);
}

std::string History::conclusion() const {
  std::vector<std::string> parts;
  for (const State state : {State::New, State::Returned})
    if (count(state) > 0)
      parts.push_back(counted(count(state), fmt::format("{} finding", nameOf(state))));
  if (waiting > 0) parts.push_back(counted(waiting, "failure") + " not yet reduced");
  if (judgedNothing())
    parts.emplace_back(parts.empty() ? "No program judged" : "no program judged");
  return parts.empty() ? "Nothing new" : fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace tilefuzz::campaign::report
