// Turns the parameters of a program into the arguments of its launch.
#pragma once

#include <vector>

#include "diagnostic/error.h"
#include "ir/kernel.h"
#include "launch/buffer.h"

namespace tilefuzz::oracle {

// One argument for each parameter, in order. A strided buffer is its flat span, with poison in the
// gaps. It fails only on a `file(…)` that cannot be read or does not fit its buffer.
[[nodiscard]] Result<std::vector<launch::Argument>> makeArguments(const ir::Kernel& kernel);

}  // namespace tilefuzz::oracle
