#include "targets/triton/place.h"

#include <algorithm>

#include "ir/indexing.h"
#include "targets/triton/expressions.h"
#include "targets/triton/writer.h"

namespace tilefuzz::targets::triton {
namespace {

// A type in which sums and products with strides do not overflow.
Value asOffset(Value index) {
  if (index.constant) {
    index.element = ElementType::I32;
    return index;
  }
  const bool fits = index.element == ElementType::I32 || byteSize(index.element) < 4;
  return cast(index, fits ? ElementType::I32 : ElementType::I64);
}

Value plus(const Value& a, const Value& b) {
  Value sum = infix(a, "+", b);
  if (b.element == ElementType::I64) sum.element = b.element;
  return sum;
}

}  // namespace

bool Place::isGather() const { return std::ranges::any_of(coordinates, &Coordinate::isGather); }

Value Place::position(size_t rootAxis) const {
  const Coordinate& coordinate = coordinates[rootAxis];
  if (coordinate.axis < 0) return coordinate.offset.value_or(integer(0));
  const Value steps = arange(shape[coordinate.axis]);
  return onAxis(coordinate.offset ? plus(*coordinate.offset, steps) : steps, coordinate.axis,
                rank());
}

Place wholeOf(const ir::Variable& root, const ir::Type& type) {
  Place place{root, type.element, type.shape};
  for (int axis = 0; axis < type.rank(); ++axis) place.coordinates.push_back({.axis = axis});
  return place;
}

Place resolve(Writer& writer, const ir::Node& node) {
  if (node.is(ir::Op::Ref) && node.variable().role() == ir::Role::View)
    return writer.views.at(node.variable());
  if (!node.is(ir::Op::Index))
    return wholeOf(node.is(ir::Op::Ref) ? node.variable() : ir::Variable(), node.type());

  Place place = node[0].is(ir::Op::Ref) ? resolve(writer, node[0]) : wholeOf({}, node[0].type());
  const ir::Indexing indexing = ir::analyseIndex(node.operands()).value();
  place.shape = indexing.shape;
  for (Coordinate& coordinate : place.coordinates) {
    if (coordinate.axis < 0) continue;
    const auto& [part, resultAxis] = indexing.axes[coordinate.axis];
    coordinate.axis = part.is(ir::Op::All) || part.is(ir::Op::Slice) ? resultAxis : -1;
    const ir::Node& term = part.is(ir::Op::Slice) ? part[0] : part;
    if (part.is(ir::Op::All) || term.integer() == 0) continue;
    const Value offset = onAxis(asOffset(evaluate(writer, term)), resultAxis, place.rank());
    coordinate.offset = coordinate.offset ? plus(*coordinate.offset, offset) : offset;
    coordinate.terms.push_back(term);
  }
  return place;
}

Place withNamedOffsets(Writer& writer, Place place) {
  for (Coordinate& coordinate : place.coordinates)
    if (coordinate.offset)
      coordinate.offset = writer.named(*coordinate.offset, coordinate.isGather() ? "idx" : "start");
  return place;
}

}  // namespace tilefuzz::targets::triton
