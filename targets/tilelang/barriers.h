// Writes the barriers that our language promises and TileLang, by its design, leaves to its user:
//
// - between two atomics on one shared buffer, unless their order cannot show;
// - between two writes to one, where the program itself picks the thread for at least one;
// - before threads write alike to a cell that they read.
//
// All others are TileLang's to insert, and under test.
#pragma once

#include "ir/kernel.h"

namespace tilefuzz::targets::tilelang {

// The kernel has no views. `betweenTiles` also separates two tile statements that write one buffer.
[[nodiscard]] ir::Kernel withBarriers(const ir::Kernel& kernel, bool betweenTiles);

}  // namespace tilefuzz::targets::tilelang
