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

// As Python's `str.count` and FileCheck do: matches do not overlap.
int countIn(StringRef text, StringRef piece) { return static_cast<int>(text.count(piece)); }

// FileCheck would read these as a pattern.
bool isPlain(StringRef text) {
  return !text.contains("{{") && !text.contains("[[") && llvm::all_of(text, llvm::isPrint);
}

}  // namespace

std::optional<Marker> findMarker(Syntax syntax, const std::string& wrong,
                                 const std::vector<std::string>& right) {
  std::vector<std::string> all = right;
  all.push_back(wrong);
  for (const StringRef pattern : patternsFor(syntax)) {
    std::optional<Marker> best;
    std::tuple<bool, bool, int> bestRank;
    for (const std::string& text : matchesOf(pattern, all)) {
      std::set<int> counts;
      for (const std::string& sample : right) counts.insert(countIn(sample, text));
      const int inWrong = countIn(wrong, text);
      const auto [least, most] = std::pair(*counts.begin(), *counts.rbegin());
      if ((least <= inWrong && inWrong <= most) || !isPlain(text)) continue;
      const Marker marker{text, inWrong, inWrong > most ? most : least};
      // Other right code is likeliest to share a count on which all samples agree, and a fix is
      // likelier to drop what is wrong than to write what the samples have.
      const std::tuple rank(least == most, marker.isSurplus(), std::abs(inWrong - marker.limit));
      if (!best || rank > bestRank) std::tie(best, bestRank) = std::pair(marker, rank);
    }
    if (best) return best;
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
