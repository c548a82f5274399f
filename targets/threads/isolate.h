// Brings tile statements into the few shapes that can be written as one loop over elements.
//
//   o[:] = t / sum(t, 0);   =>   let total = sum(t, 0); o[:] = t / total;
//
// Afterwards no function holds a tile. A reduction, a scan, a `dot` and a scalar taken from a tile
// are each the whole value of a `let`. So is an atomic whose result is used in a tile statement or
// beside a padded buffer, as lowering repeats and skips the operands of those.
#pragma once

#include "ir/kernel.h"

namespace tilefuzz::targets::threads {

[[nodiscard]] ir::Kernel isolateTiles(const ir::Kernel& kernel);

// A reduction, a scan or a `dot`: each of its elements needs a loop.
[[nodiscard]] bool needsLoop(const ir::Expr& expr);
// Whether evaluating it again, or later, may give something else.
[[nodiscard]] bool canChange(const ir::Expr& value);

}  // namespace tilefuzz::targets::threads
