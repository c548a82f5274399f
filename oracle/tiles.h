// The operations that mix the elements of a tile.
#pragma once

#include "ir/node.h"
#include "oracle/value.h"

namespace tilefuzz::oracle {

// Each takes its node, for the shapes and axes, and the values of the operands.
[[nodiscard]] Value transpose(const ir::Expr& node, const Value& tile);
// A reduction or a scan.
[[nodiscard]] Value alongAxis(const ir::Expr& node, const Value& tile);
[[nodiscard]] Value dot(const ir::Expr& node, const Value& left, const Value& right);

}  // namespace tilefuzz::oracle
