// A failing program, and the finding that stands for all failures of one bug.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "launch/verdict.h"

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

  [[nodiscard]] bool isBetterReproThan(const Failure& other) const;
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
};

// The same on every machine and in every night.
[[nodiscard]] std::string findingId(std::string_view target, std::string_view signature);

}  // namespace tilefuzz::campaign
