// Runs PTX on the CPU, and reports what hardware hides: races, reads of unwritten data, accesses
// out of bounds, missing waits and deadlock. docs/simulator.md describes the model.
#pragma once

#include <cstdint>
#include <memory>

#include "executor/executor.h"

namespace tilefuzz::executor {

struct SimulatorOptions {
  // A block that takes more steps than this is a `hang`. An addition by a warp is one step, and
  // slower instructions count for more, so that the default passes in a few seconds.
  int64_t stepLimit = 100'000'000;

  // A race that cannot change the outcome is no finding. Turning one of these off shows whether a
  // clean kernel has such a race, and reports it like any other.
  bool excusesUnusedReads = true;
  bool excusesSameValues = true;
};

// A simulator keeps its memory from one run to the next, so keep it for as long as there is work.
[[nodiscard]] std::unique_ptr<Executor> makeSimulator(const SimulatorOptions& options = {});

}  // namespace tilefuzz::executor
