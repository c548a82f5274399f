// Turns a kernel, and all that it refers to, into steps.
#pragma once

#include "diagnostic/source.h"
#include "executor/sim/program.h"
#include "launch/verdict.h"
#include "ptx/module.h"

namespace tilefuzz::executor::sim {

// What the simulator does not know is `unsupported`, whether or not it would run. What cannot be
// PTX, such as an undeclared register, is bad input. The program points into the module.
[[nodiscard]] Judged<Program> decode(const Source& code, const ptx::Module& module,
                                     const ptx::Function& kernel);

}  // namespace tilefuzz::executor::sim
