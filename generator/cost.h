// A rough estimate of what code costs a test, good enough to keep programs small.
#pragma once

#include <cstdint>

#include "ir/node.h"

namespace tilefuzz::generator {

struct Cost {
  int64_t instructions = 0;  // That a compiler emits for it.
  int64_t steps = 0;         // That the interpreter takes to run each part once, in one block.
};

[[nodiscard]] Cost estimateCost(const ir::Node& node, int threads);

}  // namespace tilefuzz::generator
