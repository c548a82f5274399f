// Assembles many kernels with few calls of ptxas, whose start costs as much as a short kernel.
//
// ptxas compiles each entry of a module on its own, so a kernel gets the machine code that it gets
// alone.
#pragma once

#include <span>

#include "executor/batch.h"
#include "executor/gpu/assembler.h"

namespace tilefuzz::executor::gpu {

// Kernels that need the same header and the same command share a module. If ptxas fails on one,
// its kernels are assembled one by one, and any that fails then too is left out of the batch.
[[nodiscard]] Batch assembleBatch(const Assembler& assembler, std::span<const Order> orders,
                                  int delayedRuns);

}  // namespace tilefuzz::executor::gpu
