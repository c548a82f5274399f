// How a user's own kernel is launched: with the program's parameters, and with its grid and threads
// unless the source states a launch in numbers, as in `<<<dim3(4, 2), 128, 1024>>>`.
#pragma once

#include <string>

#include "diagnostic/source.h"
#include "targets/target.h"

namespace tilefuzz::targets::cuda {

// The entry is the only kernel of the source, or else the one that is named like the program.
[[nodiscard]] Result<launch::Launch> launchOwn(const Source& source, const std::string& ptx,
                                               const ir::Kernel& kernel);

[[nodiscard]] launch::Launch launchOf(const ir::Kernel& kernel, std::string entry,
                                      int64_t dynamicSharedBytes);

}  // namespace tilefuzz::targets::cuda
