// Reduces a failure without letting it slide to another bug.
#pragma once

#include "reducer/reducer.h"
#include "triage/blame.h"
#include "triage/judge.h"

namespace tilefuzz::triage {

struct Shrunk {
  Case failure;
  Blame blame;  // Of the reduced program.
  int queries = 0;
  bool stopped = false;  // Before it ran out of edits.
};

[[nodiscard]] Shrunk shrink(Judge& judge, const Case& failure, const reducer::Options& options);

}  // namespace tilefuzz::triage
