// Reduces a failure without letting it slide to another bug.
#pragma once

#include <functional>

#include "reducer/reducer.h"
#include "triage/blame.h"

namespace tilefuzz::triage {

using JudgeMaker = std::function<Result<Judge>()>;

// How often a GPU runs a program that is said to fail, before we believe that it does not.
inline constexpr int kPatientGpuTries = 10;

struct Shrunk {
  Case failure;
  Blame blame;  // Of the reduced program, unless it was stopped.
  int queries = 0;
  bool stopped = false;  // Before it ran out of edits.
};

// With `makeJudge`, which must give judges like the bench's, a round is tried in several processes.
[[nodiscard]] Shrunk shrink(Bench& bench, const Case& failure, const reducer::Options& options,
                            const JudgeMaker& makeJudge = nullptr);
[[nodiscard]] Shrunk shrink(Judge& judge, const Case& failure, const reducer::Options& options,
                            const JudgeMaker& makeJudge = nullptr);

}  // namespace tilefuzz::triage
