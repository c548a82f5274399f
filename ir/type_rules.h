// The type rule of each op. Build a node and look at its type, rather than restate a rule.
#pragma once

#include <vector>

#include "diagnostic/error.h"
#include "ir/node.h"

namespace tilefuzz::ir {

// The type that such a node has, or why it has none.
[[nodiscard]] Result<Type> inferType(Op op, const std::vector<Node>& operands,
                                     const Attributes& attributes);

}  // namespace tilefuzz::ir
