// Times two kernels by turns, with the GPU's own clock. docs/compare.md gives the method.
#pragma once

#include <functional>

#include "executor/gpu/memory.h"

namespace tilefuzz::executor::gpu {

// It calls `onLaunched` before each wait for the GPU, and throws `DriverFailure`.
[[nodiscard]] Laps timeByTurns(const Driver& driver, GuardedMemory& memory, PinnedMemory& pinned,
                               const Duel& duel, const std::function<void()>& onLaunched);

}  // namespace tilefuzz::executor::gpu
