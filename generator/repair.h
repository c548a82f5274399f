// The last touches to a program that was written or mutated.
#pragma once

#include "ir/kernel.h"

namespace tilefuzz::generator {

// Enlarges each buffer parameter that an unguarded access may overrun.
[[nodiscard]] ir::Kernel enlargeBuffers(const ir::Kernel& kernel);
// Drops the parameters, functions and records that nothing uses.
[[nodiscard]] ir::Kernel dropUnused(const ir::Kernel& kernel);

}  // namespace tilefuzz::generator
