// All that judging one program tells us.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "launch/verdict.h"

namespace tilefuzz::triage {

// What one executor made of the compiled code.
struct Opinion {
  std::string executor;
  Judgement judgement;
};

struct Outcome {
  Judgement judgement;
  std::vector<Opinion> opinions;  // Empty if nothing ran.
  // The executors contradict each other, so the fault lies in one of them or in ptxas.
  bool disagreement = false;
  std::vector<std::string> changedBy;     // The passes that changed the program.
  std::map<std::string, double> seconds;  // For "interpret", "compile" and each executor.
  std::string proof;                      // What the prover made of a pipeline, if it was asked.

  [[nodiscard]] Verdict verdict() const { return judgement.verdict; }
};

[[nodiscard]] inline bool isWrongCode(Verdict verdict) {
  return isFinding(verdict) && verdict != Verdict::CompilerCrash;
}

// Whether `outcome` shows the bug that `failure` shows, as far as the symptoms tell.
[[nodiscard]] bool failsLike(const Outcome& outcome, const Outcome& failure);
// Likewise, for an outcome with other passes at work, which may make wrong code show in another
// way.
[[nodiscard]] bool goesWrongLike(const Outcome& outcome, const Outcome& failure);

}  // namespace tilefuzz::triage
