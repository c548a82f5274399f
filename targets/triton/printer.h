// Writes a program as a Python file with a @triton.jit kernel.
#pragma once

#include <string>

#include "ir/kernel.h"
#include "launch/verdict.h"
#include "targets/version.h"

namespace tilefuzz::targets::triton {

// The kernel is the file's last function. It takes the program's parameters in order, and then
// the buffers that the file lists in `WORKSPACES`.
[[nodiscard]] Judged<std::string> print(const ir::Kernel& kernel, const Version& version);

}  // namespace tilefuzz::targets::triton
