// Counts by topic and name. Its size does not grow with the number of programs.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "launch/verdict.h"

namespace tilefuzz::campaign {

using Counts = std::map<std::string, int64_t>;

// No campaign counts so far, and a few such counts can be added without an overflow.
inline constexpr int64_t kMostCount = int64_t{1} << 60;

// Stops at that limit, which only the counts of a damaged store reach.
[[nodiscard]] int64_t addCounts(int64_t one, int64_t other);
[[nodiscard]] int64_t sumOf(const Counts& counts);

// Each of these counts programs.
namespace topic {
inline constexpr std::string_view kVerdicts = "verdicts";
inline constexpr std::string_view kUnjudged = "unjudged";            // By verdict and kind.
inline constexpr std::string_view kOpinions = "opinions";            // By executor and verdict.
inline constexpr std::string_view kDisagreements = "disagreements";  // By verdict.
inline constexpr std::string_view kForms = "forms";                  // Judged ones that hold it.
inline constexpr std::string_view kPasses = "passes";                // That the pass changed.
inline constexpr std::string_view kProofs = "proofs";  // Pipelined ones, by the result.
inline constexpr std::string_view kOrigins =
    "origins";  // Of a guided night, by how they were made.
// But this one counts what the corpus holds.
inline constexpr std::string_view kCoverage = "coverage";
}  // namespace topic

struct Timing {
  double total = 0;   // In seconds.
  double median = 0;  // Likewise, to two significant digits.
};

struct Tally {
  std::map<std::string, Counts, std::less<>> topics;

  void add(std::string_view topic, const std::string& name, int64_t amount = 1);
  void add(const Tally& other);
  void addTime(const std::string& stage, double seconds);

  [[nodiscard]] Counts counts(std::string_view topic) const;
  [[nodiscard]] int64_t count(std::string_view topic, std::string_view name) const;
  [[nodiscard]] int64_t total(std::string_view topic) const;
  [[nodiscard]] std::map<std::string, Timing> timings() const;
};

// Counts one program's verdict, and the reason if it was not judged.
void addVerdict(Tally& tally, const Judgement& judgement);

}  // namespace tilefuzz::campaign
