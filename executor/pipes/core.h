// A core's scalar unit, which runs the C++ and hands all else to the pipes.
#pragma once

#include <span>

#include "executor/pipes/builtins.h"
#include "executor/pipes/syntax.h"

namespace tilefuzz::executor::pipes {

// Runs the program's entry to its end.
void runCore(const Program& program, std::span<const Value> arguments, Builtins& builtins);

}  // namespace tilefuzz::executor::pipes
