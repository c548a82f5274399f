// The idioms of seeds/, which the build embeds.
#pragma once

#include <span>

#include "ir/kernel.h"

namespace tilefuzz::generator {

// In the order of their file names.
[[nodiscard]] std::span<const ir::Kernel> seedIdioms();

}  // namespace tilefuzz::generator
