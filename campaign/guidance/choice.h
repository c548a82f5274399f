// A worker's side of guidance: which program to judge, given the guide's advice.
#pragma once

#include "campaign/guidance/advice.h"
#include "campaign/task.h"
#include "triage/judge.h"

namespace tilefuzz::campaign {

// Without advice it is `programAt`. It has features only if the compiler shows its branches.
[[nodiscard]] Specimen choose(const Search& search, triage::Judge& judge);

// Gives one that has none those of its compilation.
void addFeatures(Specimen& chosen, const targets::Compiled& compiled);

}  // namespace tilefuzz::campaign
