// Makes a twin of a kernel in which missing synchronisation changes the result.
//
// The twin fills its shared memory with poison, and its warps sleep for random times at the start
// and after each barrier. Warps that a barrier has lined up stay in step on hardware, so pulling
// them apart there is enough to reorder any two accesses that no later barrier separates.
// The twin computes what the kernel does, unless the kernel races or reads unwritten memory.
#pragma once

#include <optional>

#include "ptx/module.h"

namespace tilefuzz::executor::gpu {

// It is named by `delayedName`, and its last parameter seeds the delays. A kernel with no shared
// memory and no barrier has none, nor has code for chips that cannot sleep.
[[nodiscard]] std::optional<ptx::Function> delayedTwin(const ptx::Module& module,
                                                       const ptx::Function& entry);

}  // namespace tilefuzz::executor::gpu
