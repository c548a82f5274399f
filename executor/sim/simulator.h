// Runs PTX on the CPU, and reports what hardware hides: races, reads of unwritten data, accesses
// out of bounds, missing waits and deadlock. docs/simulator.md describes the model.
#pragma once

#include <cstdint>
#include <memory>

#include "executor/executor.h"

namespace tilefuzz::executor {

struct SimulatorOptions {
  // A block whose warps together execute more instructions than this is a `hang`.
  int64_t stepLimit = 30'000'000;
};

// A simulator keeps its memory from one run to the next, so keep it for as long as there is work.
[[nodiscard]] std::unique_ptr<Executor> makeSimulator(const SimulatorOptions& options = {});

}  // namespace tilefuzz::executor
