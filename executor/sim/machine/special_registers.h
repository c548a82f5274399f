// The special registers whose values are fixed for a thread.
#pragma once

#include <cstdint>
#include <string_view>

#include "executor/sim/memory/clock.h"
#include "launch/launch.h"

namespace tilefuzz::executor::sim {

struct ThreadPosition {
  const launch::Launch& launch;
  ThreadId id;
};

using SpecialValue = uint32_t (*)(const ThreadPosition&);

// Null if there is none of that name.
[[nodiscard]] SpecialValue findSpecialRegister(std::string_view name);

}  // namespace tilefuzz::executor::sim
