// A program as a Python file: a kernel, and a host function `launch` with the program's parameters.
#pragma once

#include <string>

#include "ir/kernel.h"
#include "launch/verdict.h"
#include "targets/version.h"

namespace tilefuzz::targets::cutedsl {

[[nodiscard]] Judged<std::string> print(const ir::Kernel& program, const Version& version);

}  // namespace tilefuzz::targets::cutedsl
