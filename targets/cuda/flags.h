// The compilers' own options and passes, and the flags that stand for them.
#pragma once

#include <string>
#include <vector>

#include "targets/cuda/toolchain.h"
#include "targets/target.h"

namespace tilefuzz::targets::cuda {

// Those that this compiler has. None changes the answer of a defined program.
[[nodiscard]] OptionTable compilerOptions(const Toolchain& toolchain);
[[nodiscard]] PassNames passesOf(const Toolchain& toolchain);

[[nodiscard]] std::vector<std::string> flagsFor(const Toolchain& toolchain,
                                                const ir::Kernel& kernel,
                                                const PassNames& disabled);

// Makes the compiler say which of its passes change the program. Empty if it cannot.
[[nodiscard]] std::vector<std::string> reportFlags(const Toolchain& toolchain);
// From the names of their classes, in which it says so.
[[nodiscard]] PassNames passesNamed(const std::vector<std::string>& classes);

}  // namespace tilefuzz::targets::cuda
