// What the simulator needs to know of a program's branches.
#pragma once

#include "executor/sim/program.h"

namespace tilefuzz::executor::sim {

// Ranks the steps so that lanes which part at a branch meet again as early as they can, however the
// compiler laid the code out: both sides of a branch come before their join, a loop before what
// follows it, and a function before its first caller.
void rankSteps(Program& program);

// Whether control can pass from one step to another within a function.
[[nodiscard]] bool canReach(const Program& program, Pc from, Pc to);

}  // namespace tilefuzz::executor::sim
