// Reduces a failure without letting it slide to another bug.
#pragma once

#include "reducer/reducer.h"
#include "triage/blame.h"
#include "triage/judge.h"
#include "triage/jury.h"

namespace tilefuzz::triage {

struct Shrunk {
  Case failure;
  Blame blame;  // Of the reduced program.
  int queries = 0;
  bool stopped = false;  // Before it ran out of edits.
};

// Rounds wider than one need `makeJudge`, which must give judges like the first.
[[nodiscard]] Shrunk shrink(Judge& judge, const Case& failure, const reducer::Options& options,
                            const JudgeMaker& makeJudge = nullptr);

}  // namespace tilefuzz::triage
