// The flags that choose the compiler and the executors, which several commands share.
#pragma once

#include <climits>

#include "harness/command.h"
#include "triage/batching.h"
#include "triage/setup.h"

namespace tilefuzz::harness {

inline constexpr Flag kJobsFlag = {"jobs,j", "N", "Worker processes (default: one for each core)"};
[[nodiscard]] int jobsFrom(const Arguments& arguments, int mostByDefault = INT_MAX);

[[nodiscard]] Flags targetFlags();
[[nodiscard]] Flags executorFlags();
[[nodiscard]] Flags batchingFlags();
[[nodiscard]] triage::Batching batchingFrom(const Arguments& arguments);

[[nodiscard]] triage::Setup setupFrom(const Arguments& arguments);

}  // namespace tilefuzz::harness
