// Splits each fused multiply-add in two.
//
// Lanes that hold copies of one sum may each fuse another of its products, and then differ in their
// last bits. Without fusion they agree, which tells such a race from one that matters.
#pragma once

#include <optional>

#include "ptx/module.h"

namespace tilefuzz::executor::sim {

// Nothing if the module has no `fma` to split.
[[nodiscard]] std::optional<ptx::Module> unfused(ptx::Module module);

}  // namespace tilefuzz::executor::sim
