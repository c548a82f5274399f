// Takes a second bug out of a repro.
//
// A reduction keeps the verdict and the blame. Where a compiler has several bugs, it may end with
// one part that holds the blame, and another in which a later pass brings about the verdict. Such a
// repro is like neither bug's others. So this lets the verdict change to any wrong code, which also
// drops whatever only turned a wrong value into a race.
#pragma once

#include "triage/shrink.h"

namespace tilefuzz::triage {

// A repro that is no wrong code of a pass stays as it is.
[[nodiscard]] Shrunk isolate(Judge& judge, Shrunk shrunk, const reducer::Options& options);

}  // namespace tilefuzz::triage
