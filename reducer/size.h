// How much of a program a person has to read. Each accepted edit lowers it, so reduction ends.
#pragma once

#include <compare>
#include <cstdint>

#include "ir/kernel.h"

namespace tilefuzz::reducer {

// An earlier member counts for more than all later ones.
struct Size {
  int64_t structure = 0;  // Statements, nodes, parameters and hints.
  int64_t types = 0;      // Element types other than i32, and operators that have plainer ones.
  int64_t extents = 0;    // Of buffers, tiles and the launch.
  int64_t numbers = 0;    // Literals and inputs.

  auto operator<=>(const Size&) const = default;
};

// The kernel need not verify.
[[nodiscard]] Size sizeOf(const ir::Kernel& kernel);

}  // namespace tilefuzz::reducer
