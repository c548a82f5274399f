#include "triage/diff.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <span>
#include <vector>

namespace tilefuzz::triage {
namespace {

using llvm::StringRef;
using Lines = std::span<const StringRef>;

constexpr size_t kContext = 3;

struct Edit {
  char sign;  // ' ', '-' or '+'.
  StringRef line;
};

std::vector<StringRef> linesOf(StringRef text) {
  if (text.empty()) return {};
  text.consume_back("\n");
  const auto lines = llvm::split(text, '\n');
  return {lines.begin(), lines.end()};
}

// For each n, how many lines the range has in common with the first n of `others`.
template <class Iterator>
std::vector<size_t> commonLengths(Iterator first, const Iterator& last, const Iterator& others,
                                  size_t count) {
  std::vector<size_t> row(count + 1);
  for (; first != last; ++first) {
    size_t diagonal = 0;
    for (size_t n = 1; n <= count; ++n)
      diagonal = std::exchange(
          row[n], *first == others[n - 1] ? diagonal + 1 : std::max(row[n], row[n - 1]));
  }
  return row;
}

// Hirschberg's way to a longest common subsequence, whose memory is linear: PTX can be long.
void align(Lines before, Lines after, std::vector<Edit>& edits) {
  for (; !before.empty() && !after.empty() && before[0] == after[0]; after = after.subspan(1)) {
    edits.push_back({' ', before[0]});
    before = before.subspan(1);
  }
  if (before.size() == 1)
    if (const auto kept = std::ranges::find(after, before[0]); kept != after.end()) {
      align({}, {after.begin(), kept}, edits);
      return align(before, {kept, after.end()}, edits);
    }
  if (before.size() <= 1 || after.empty()) {
    for (const StringRef line : before) edits.push_back({'-', line});
    for (const StringRef line : after) edits.push_back({'+', line});
    return;
  }
  const Lines top = before.first(before.size() / 2);
  const Lines bottom = before.subspan(top.size());
  const auto above = commonLengths(top.begin(), top.end(), after.begin(), after.size());
  const auto below = commonLengths(bottom.rbegin(), bottom.rend(), after.rbegin(), after.size());
  const auto commonAt = [&](size_t cut) { return above[cut] + below[after.size() - cut]; };
  size_t best = 0;
  for (size_t cut = 1; cut <= after.size(); ++cut)
    if (commonAt(cut) > commonAt(best)) best = cut;
  align(top, after.first(best), edits);
  align(bottom, after.subspan(best), edits);
}

}  // namespace

std::string diffLines(std::string_view before, std::string_view after) {
  std::vector<Edit> edits;
  align(linesOf(before), linesOf(after), edits);
  std::vector<bool> shown(edits.size());
  for (size_t at = 0; at < edits.size(); ++at)
    if (edits[at].sign != ' ')
      std::fill(shown.begin() + (at - std::min(at, kContext)),
                shown.begin() + std::min(edits.size(), at + kContext + 1), true);

  std::string text;
  size_t oldLines = 0;
  size_t newLines = 0;
  for (size_t at = 0; at < edits.size();) {
    const auto [oldStart, newStart, isHunk] = std::tuple(oldLines, newLines, bool(shown[at]));
    std::string body;
    for (; at < edits.size() && shown[at] == isHunk; ++at) {
      oldLines += edits[at].sign != '+' ? 1 : 0;
      newLines += edits[at].sign != '-' ? 1 : 0;
      body += edits[at].sign + edits[at].line.str() + '\n';
    }
    if (isHunk)
      text += fmt::format("@@ -{},{} +{},{} @@\n{}", std::min(oldStart + 1, oldLines),
                          oldLines - oldStart, std::min(newStart + 1, newLines),
                          newLines - newStart, body);
  }
  return text;
}

std::string describeEffect(const std::optional<PassEffect>& effect, const std::string& pass) {
  if (!effect)
    return fmt::format("{} is no pass that can be switched off, so there is no diff\n", pass);
  const std::string hunks = diffLines(effect->without, effect->with);
  if (hunks.empty())
    return fmt::format("{} changes nothing in the stages that can be shown\n", pass);
  return fmt::format("--- without {0}\n+++ with {0}\n{1}", pass, hunks);
}

}  // namespace tilefuzz::triage
