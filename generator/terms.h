// Short ways to write the expressions that the generator needs all the time. None is random.
#pragma once

#include <vector>

#include "ir/build.h"
#include "ir/forms.h"

namespace tilefuzz::generator {

using ir::Expr;
using ir::Feature;
using ir::Op;
using ir::Shape;
using ir::Stmt;
using ir::Type;
using ir::Variable;

// For an integer type, the nearest value that it holds.
[[nodiscard]] Expr constant(double value, ElementType element);
[[nodiscard]] Expr unary(Op op, const Expr& operand);
[[nodiscard]] Expr binary(Op op, const Expr& left, const Expr& right);
[[nodiscard]] Expr binary(Op op, const Expr& left, double right);

// Index arithmetic, which leaves out a term of 0 and a factor of 1 as a person would.
[[nodiscard]] Expr plus(const Expr& left, const Expr& right);
[[nodiscard]] Expr plus(const Expr& left, int64_t right);
[[nodiscard]] Expr times(const Expr& left, int64_t right);
[[nodiscard]] Expr over(const Expr& left, int64_t right);

// `&&` and the ternary for scalars; `&` and `select` where there is a tile.
[[nodiscard]] Expr both(const Expr& left, const Expr& right);
[[nodiscard]] Expr either(const Expr& condition, const Expr& then, const Expr& otherwise);

// The base itself if every part is `:`.
[[nodiscard]] Expr subscript(const Expr& base, const std::vector<Expr>& parts);
// `:` if the slice is the whole axis.
[[nodiscard]] Expr sliceOf(const Expr& offset, int64_t size, int64_t extent);
// The tile with a new axis of extent 1 at this position.
[[nodiscard]] Expr withNewAxis(const Expr& tile, int position);
// A tile of rank 1, made to broadcast along one axis of a tile of the given rank.
[[nodiscard]] Expr onAxis(const Expr& line, int axis, int rank);
// The coordinates of the cell with this number in row order.
[[nodiscard]] std::vector<Expr> unflatten(const Expr& cell, const Shape& shape);

[[nodiscard]] double toDouble(const ir::Number& number);
[[nodiscard]] bool isPowerOfTwo(int64_t value);
[[nodiscard]] bool isBool(const Expr& value);
// Whether a value of the first shape can be assigned to the second.
[[nodiscard]] bool broadcastsTo(const Shape& from, const Shape& to);

}  // namespace tilefuzz::generator
