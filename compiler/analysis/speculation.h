// What may be evaluated where the program would not have evaluated it.
//
// Signed arithmetic wraps in the code that we emit. A bad shift count or float cast gives LLVM's
// poison, which is harmless until it decides a branch, an address or a store.
#pragma once

#include "ir/node.h"

namespace tilefuzz::compiler {

// Whether the operand is evaluated whenever the node is: no arm of a lazy op, and no block.
[[nodiscard]] bool isAlwaysEvaluated(const ir::Node& node, size_t operand);

// Whether the op itself can go wrong: an access, an integer division, a run-time index of a tile.
[[nodiscard]] bool mayTrap(const ir::Node& node);

// Whether nothing in the expression can. Its result must stay unused where it was not asked for.
[[nodiscard]] bool isSpeculable(const ir::Expr& expr);

// Whether it can neither trap nor give poison, so that an early branch may depend on it.
[[nodiscard]] bool isAlwaysDefined(const ir::Expr& expr);

}  // namespace tilefuzz::compiler
