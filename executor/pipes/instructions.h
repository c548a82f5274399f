// The tile instructions: the pipe of each, and what it reads, computes and writes.
#pragma once

#include <span>

#include "executor/pipes/queues.h"
#include "executor/pipes/tiles.h"

namespace tilefuzz::executor::pipes {

struct Instruction {
  Pipe pipe;
  Work work;
  int64_t cells;                 // A measure of how long it takes.
  bool betweenBarriers = false;  // Of its pipe.
  Streams streams;
};

// `callee` has the name and the template's arguments. An unknown one is refused.
[[nodiscard]] Instruction decode(const Type& callee, std::span<const Value> operands);

}  // namespace tilefuzz::executor::pipes
