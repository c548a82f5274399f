// Runs the C++ that ptoas writes on a model of an Ascend core's pipes, and reports what the
// vendor's simulator cannot see. docs/pto.md describes the model.
#pragma once

#include <cstdint>
#include <memory>

#include "executor/executor.h"
#include "executor/pipes/trace.h"

namespace tilefuzz::executor {

struct PipesOptions {
  // Of one core. A cell of a tile instruction is one step, and a statement is ten.
  int64_t stepLimit = 100'000'000;
  pipes::Trace* trace = nullptr;  // If it is given, each run replaces it.
};

// The launch's grid gives the blocks, and its `block.x` the sub-blocks of each.
[[nodiscard]] std::unique_ptr<Executor> makePipes(const PipesOptions& options = {});

}  // namespace tilefuzz::executor
