#include "generator/terms.h"

#include <algorithm>
#include <bit>

namespace tilefuzz::generator {

Expr constant(double value, ElementType element) {
  if (isFloat(element)) return ir::floatLiteral(value, element);
  const auto whole = static_cast<Integer>(std::clamp(value, -0x1p64, 0x1p64));
  return ir::literal(std::clamp(whole, lowest(element), highest(element)), element);
}

Expr unary(Op op, const Expr& operand) { return {op, {operand}}; }

Expr binary(Op op, const Expr& left, const Expr& right) { return {op, {left, right}}; }

Expr binary(Op op, const Expr& left, double right) {
  return binary(op, left, constant(right, left.element()));
}

Expr plus(const Expr& left, const Expr& right) {
  if (const std::optional<Integer> known = right.integer())
    return plus(left, static_cast<int64_t>(*known));
  return left.integer() == 0 ? right : binary(Op::Add, left, right);
}

Expr plus(const Expr& left, int64_t right) {
  if (const std::optional<Integer> known = left.integer())
    return ir::literal(*known + right, left.element());
  if (right == 0) return left;
  return right > 0 ? binary(Op::Add, left, right) : binary(Op::Sub, left, -right);
}

Expr times(const Expr& left, int64_t right) {
  if (const std::optional<Integer> known = left.integer())
    return ir::literal(*known * right, left.element());
  return right == 1 ? left : binary(Op::Mul, left, right);
}

Expr over(const Expr& left, int64_t right) {
  return right == 1 ? left : binary(Op::Div, left, right);
}

Expr both(const Expr& left, const Expr& right) {
  const bool scalars = left.type().isScalar() && right.type().isScalar();
  return binary(scalars ? Op::LogicalAnd : Op::And, left, right);
}

Expr either(const Expr& condition, const Expr& then, const Expr& otherwise) {
  const bool tiles = condition.type().isTile() || then.type().isTile() || otherwise.type().isTile();
  return {tiles ? Op::Select : Op::Ternary, {condition, then, otherwise}};
}

Expr subscript(const Expr& base, const std::vector<Expr>& parts) {
  const bool whole = std::ranges::all_of(parts, [](const Expr& part) { return part.is(Op::All); });
  return whole ? base : ir::index(base, parts);
}

Expr sliceOf(const Expr& offset, int64_t size, int64_t extent) {
  return size == extent && offset.integer() == 0 ? ir::leaf(Op::All) : ir::slice(offset, size);
}

Expr withNewAxis(const Expr& tile, int position) {
  std::vector<Expr> parts(tile.type().rank(), ir::leaf(Op::All));
  parts.insert(parts.begin() + position, ir::leaf(Op::NewAxis));
  return ir::index(tile, parts);
}

Expr onAxis(const Expr& line, int axis, int rank) {
  std::vector<Expr> parts(rank, ir::leaf(Op::NewAxis));
  parts[axis] = ir::leaf(Op::All);
  return subscript(line, parts);
}

std::vector<Expr> unflatten(const Expr& cell, const Shape& shape) {
  std::vector<Expr> parts;
  int64_t stride = ir::cellCount(shape);
  for (const int64_t extent : shape) {
    stride /= extent;
    const Expr row = over(cell, stride);
    parts.push_back(parts.empty() ? row : binary(Op::Rem, row, extent));
  }
  return parts;
}

double toDouble(const ir::Number& number) {
  return std::visit([](auto value) { return static_cast<double>(value); }, number);
}

bool isPowerOfTwo(int64_t value) { return std::has_single_bit(static_cast<uint64_t>(value)); }

bool isBool(const Expr& value) { return value.element() == ElementType::Bool; }

bool broadcastsTo(const Shape& from, const Shape& to) { return ir::broadcast(from, to) == to; }

}  // namespace tilefuzz::generator
