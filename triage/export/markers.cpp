#include "triage/export/markers.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <algorithm>
#include <set>
#include <tuple>

namespace tilefuzz::triage {
namespace {

using llvm::StringRef;

// Each list goes from what says most about behaviour to what says least, and from what survives a
// renaming to what does not. The first group of a pattern is the marker.
std::vector<StringRef> patternsFor(Syntax syntax) {
  if (syntax == Syntax::Cuda)
    return {R"(([A-Za-z_][A-Za-z0-9_:]*[(<]))", R"(((if|for|while) \())",
            R"(([A-Za-z_][A-Za-z0-9_]*\[))", R"(^ *([^#/ ].*[;{])$)"};
  // In MLIR, constants and casts come and go with any other change.
  return {R"([ "]((tt[a-z]*|scf|gpu|nvvm)\.[a-z_.0-9]+)[ "(])", R"([ "]([a-z]+\.[a-z_.0-9]+)[ "(])",
          R"(^#[a-z0-9_]+ = (.*)$)", R"( = ([a-z"].*)$)", R"(^ *([a-z"].*)$)"};
}

std::set<std::string> matchesOf(StringRef pattern, const std::vector<std::string>& texts) {
  const llvm::Regex regex(pattern);
  std::set<std::string> found;
  llvm::SmallVector<StringRef> groups;
  for (const std::string& text : texts)
    for (StringRef line : llvm::split(text, '\n'))
      while (!line.empty() && regex.match(line, &groups)) {
        found.insert(groups[1].str());
        line = line.substr(groups[0].end() - line.begin());
      }
  return found;
}

// FileCheck would read these as a pattern.
bool isPlain(StringRef text) {
  return !text.contains("{{") && !text.contains("[[") && llvm::all_of(text, llvm::isPrint);
}

// As Python's `str.count` and FileCheck do: matches do not overlap.
int countIn(StringRef text, StringRef piece) { return static_cast<int>(text.count(piece)); }

std::optional<Marker> plainestMarker(Syntax syntax, const std::string& wrong,
                                     const std::vector<Sample>& right) {
  std::vector<std::string> all = {wrong};
  for (const Sample& sample : right) all.push_back(sample.code);
  for (const StringRef pattern : patternsFor(syntax)) {
    std::optional<Marker> best;
    std::tuple<bool, bool, int> bestRank;
    for (const std::string& text : matchesOf(pattern, all)) {
      std::set<int> counts;
      for (const Sample& sample : right) counts.insert(countIn(sample.code, text));
      const int inWrong = countIn(wrong, text);
      const auto [least, most] = std::pair(*counts.begin(), *counts.rbegin());
      if ((least <= inWrong && inWrong <= most) || !isPlain(text)) continue;
      const Marker marker{text, inWrong, inWrong > most ? most : inWrong + 1};
      // Other right code is likeliest to share a count on which all samples agree, and a fix is
      // likelier to drop what is wrong than to write what the samples have.
      const std::tuple rank(least == most, marker.isSurplus(),
                            std::max(inWrong - most, least - inWrong));
      if (!best || rank > bestRank) std::tie(best, bestRank) = std::pair(marker, rank);
    }
    if (best) return best;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Marker> findMarker(Syntax syntax, const std::string& wrong,
                                 std::vector<Sample> right) {
  for (; !right.empty(); right.pop_back()) {
    std::optional<Marker> marker = plainestMarker(syntax, wrong, right);
    if (!marker) continue;
    marker->account =
        fmt::format("How often the code holds the text below:\n  {} when wrong\n", marker->inWrong);
    for (const auto& [origin, code] : right)
      marker->account += fmt::format("  {} when right, {}\n", countIn(code, marker->text), origin);
    return marker;
  }
  return std::nullopt;
}

std::string checkLines(const Marker& marker) {
  std::string lines;
  if (marker.limit > 0)
    lines =
        fmt::format("// CHECK{}: {}\n",
                    marker.limit == 1 ? "" : fmt::format("-COUNT-{}", marker.limit), marker.text);
  return marker.isSurplus() ? lines + fmt::format("// CHECK-NOT: {}\n", marker.text) : lines;
}

}  // namespace tilefuzz::triage
