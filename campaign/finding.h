// A failing program, and the finding that stands for all failures of one bug.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "launch/verdict.h"
#include "triage/duplicates.h"

namespace tilefuzz::campaign {

struct Failure {
  std::string signature;
  Verdict verdict = Verdict::Mismatch;
  std::string blame;
  std::string report;  // The verdict with its evidence.
  std::string program;
  int statements = 0;
  bool reduced = false;
  int queries = 0;     // That the reduction took,
  double seconds = 0;  // and its time.
  triage::Traits traits;
  std::string curedBy;  // The known bug whose cure makes it match.
  std::string cells;    // Of a repro that is a mismatch: see `wrongCellsOf`.

  [[nodiscard]] bool isBetterReproThan(const Failure& other) const;
};

// Where a failure was met. Failures are filed in this order.
struct Place {
  int64_t night = 0;
  int64_t position = 0;  // Below 0 for an old repro that now fails through another bug.

  auto operator<=>(const Place&) const = default;
};

struct Sighting {
  Place place;
  double seconds = 0;  // The night's time.
  Failure failure;
  std::optional<Failure> repro;  // What its reduction gave.
};

// How many of its failing programs a finding lists and keeps.
inline constexpr size_t kMostPrograms = 20;

// A reduction that has been filed.
struct Filing {
  std::string signature;  // Of the failure as it was generated,
  triage::Traits traits;
  int64_t position = 0;
  std::string finding;  // and where it went.
};

// What a night has learnt of a finding.
enum class State : uint8_t { New, Known, Fixed, Returned };

[[nodiscard]] std::string_view nameOf(State state);
// Whether it deserves the user's attention.
[[nodiscard]] inline bool isNews(State state) {
  return state == State::New || state == State::Returned;
}

struct Finding {
  std::string id;
  State state = State::New;
  Failure repro;
  std::string original;                     // The program that the repro was reduced from.
  int64_t count = 0;                        // Of the night's programs that failed so.
  double firstSeconds = 0;                  // The night's time at the first of them.
  std::map<int64_t, std::string> programs;  // The first few of them, by position.
  triage::Profile profile;                  // Of its reduced repros.
  std::string knownBug;                     // The name of the one that it matches,
  std::string knownLink;                    // and its report.
};

// Of the first finding with this signature. It is the same on every machine and in every night.
[[nodiscard]] std::string findingId(std::string_view target, std::string_view signature);

}  // namespace tilefuzz::campaign
