// Finds the pass that is at fault, by switching passes off and by nothing else.
//
// Many passes may cure one failure: the culprit, those that prepare its trigger, and those that
// turn its slip into a symptom. Cutting the pipeline short rules out the last sort, and leaves the
// culprit as the pass at which the program first goes wrong.
#pragma once

#include <string>
#include <string_view>

#include "triage/blame_ptxas.h"

namespace tilefuzz::triage {

// What is blamed when no pass is.
inline constexpr std::string_view kBackEnd = "back-end";     // It fails with every pass off.
inline constexpr std::string_view kExecutors = "executors";  // They disagree at every ptxas level.
inline constexpr std::string_view kAssembler = "ptxas";  // It crashed, or another level is right.
inline constexpr std::string_view kUnrepeatable = "flaky";  // It does not fail again.

// LLVM's optimiser and its code generator, which a target switches off like passes of its own.
inline constexpr std::string_view kLlvm = "llvm";
inline constexpr std::string_view kCodeGenerator = "nvptx";

[[nodiscard]] inline bool isOfLlvm(std::string_view pass) {
  return pass == kLlvm || pass == kCodeGenerator;
}

struct Blame {
  std::string culprit;
  targets::PassNames accomplices;  // The other passes without which it does not fail.
  PtxasLevels levels;              // Where only the GPU objects.
};

// It takes a compilation for each pass, and is surest on a reduced program.
[[nodiscard]] Blame blame(Bench& bench, const Case& failure);
[[nodiscard]] Blame blame(Judge& judge, const Case& failure);
// Without looking for accomplices, which mostly takes about five compilations.
[[nodiscard]] Blame locate(Judge& judge, const Case& failure);

// The compiler's own form of a program, with the later passes off.
struct PassEffect {
  std::string without;
  std::string with;
};

// Nothing if the blame is no pass. Where a side has no code, it says what happened instead.
[[nodiscard]] std::optional<PassEffect> effectOf(Judge& judge, const Case& failure,
                                                 const std::string& pass);

// Failures with one signature count as one bug. A pass's slip may show as a wrong value in one
// program and as a race in the next, so the symptom counts only where the culprit says little.
[[nodiscard]] std::string signatureOf(const Outcome& failure, const Blame& blame);

}  // namespace tilefuzz::triage
