// Operations on whole tiles. What the A3 chips' vector unit lacks is done by the scalar unit.
#pragma once

#include <variant>
#include <vector>

#include "ir/op.h"
#include "targets/pto/windows.h"

namespace tilefuzz::targets::pto {

// A window's axes of extent 1 are broadcast.
using Operand = std::variant<Scalar, Window>;

// The result overlaps no operand, unless it is that operand.
void elementwise(Writer& w, ir::Op op, const std::vector<Operand>& operands, const Window& result);

// The results lie in one row or one column.
[[nodiscard]] Window reduce(Writer& w, ir::Op op, const Window& window, int axis);

}  // namespace tilefuzz::targets::pto
