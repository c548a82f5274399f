#include "compiler/lowering/places.h"

#include "ir/build.h"
#include "ir/indexing.h"
#include "ir/rewrite.h"

namespace tilefuzz::compiler {

using namespace ir;

namespace {

Expr wrapped(Integer value) { return i32(static_cast<int32_t>(value)); }

Expr asOffset(const Expr& position) {
  return position.integer() ? wrapped(*position.integer()) : cast(position, ElementType::I32);
}

}  // namespace

Expr plus(const Expr& a, const Expr& b) {
  if (a.integer() && b.integer()) return wrapped(*a.integer() + *b.integer());
  if (a.integer()) return plus(b, a);
  return b.integer() == 0 ? a : Expr(Op::Add, {a, b});
}

Expr times(const Expr& a, const Expr& b) {
  if (a.integer() && b.integer()) return wrapped(*a.integer() * *b.integer());
  if (a.integer() == 0) return a;
  return b.integer() == 1 ? a : Expr(Op::Mul, {a, b});
}

int64_t storageBytes(const Type& shared) {
  Shape shape = shared.shape;
  shape.back() += shared.layout.rowPadding;
  return cellCount(shape) * byteSize(shared.element);
}

const Expr* placeOf(const Node& node) {
  const bool accesses = hasAny(node.info().effects, Effects::Update) && node[0].type().isPlace();
  return accesses ? &node[0] : nullptr;
}

Places::Places(const Kernel& kernel) : kernel_(kernel) {
  visit(kernel.body, [&](const Node& node) {
    if (node.is(Op::View)) views_.emplace(node.variable(), node[0]);
  });
}

const Variable& Places::bufferOf(const Expr& place) const {
  const Variable& base = baseOf(place);
  return base.role() == Role::View ? bufferOf(views_.at(base)) : base;
}

Cells Places::whole(const Variable& buffer) const {
  const Type& type = buffer.type();
  const Parameter* parameter = kernel_.findParameter(buffer);
  Cells cells{buffer, std::vector<Cells::Axis>(type.rank())};
  Expr dense = i32(1);
  for (int axis = type.rank() - 1; axis >= 0; --axis) {
    const bool strided = parameter != nullptr && !parameter->strides.empty();
    cells.axes[axis] = {i32(0), strided ? parameter->strides[axis] : dense, axis};
    const int padding = axis == type.rank() - 1 ? type.layout.rowPadding : 0;
    dense = times(parameter != nullptr ? parameter->extent(axis) : i32(type.shape[axis] + padding),
                  dense);
  }
  return cells;
}

Cells Places::cellsOf(const Expr& place) const {
  if (place.is(Op::Ref))
    return place.variable().role() == Role::View ? cellsOf(views_.at(place.variable()))
                                                 : whole(place.variable());
  Cells cells = cellsOf(place[0]);
  const Indexing indexing = analyseIndex(place.operands()).value();
  for (Cells::Axis& axis : cells.axes) {
    if (axis.placeAxis < 0) continue;
    const auto& [part, resultAxis] = indexing.axes[axis.placeAxis];
    axis.placeAxis = resultAxis;
    if (part.type().isTile())
      axis.gather = part;
    else if (!part.is(Op::All))
      axis.offset = plus(axis.offset, asOffset(part.is(Op::Slice) ? part[0] : part));
  }
  return cells;
}

}  // namespace tilefuzz::compiler
