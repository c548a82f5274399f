// Gives a reduced program the names that a person would.
#pragma once

#include "ir/kernel.h"

namespace tilefuzz::reducer {

// Short names by role, in order of declaration: inputs a, b, outputs o, p, shared buffers s, t…
[[nodiscard]] ir::Kernel withTidyNames(const ir::Kernel& kernel);

}  // namespace tilefuzz::reducer
