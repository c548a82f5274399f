#include "targets/threads/elements.h"

#include "compiler/analysis/editing.h"
#include "compiler/lowering/places.h"
#include "ir/build.h"
#include "ir/indexing.h"

namespace tilefuzz::targets::threads {
namespace {

using namespace ir;

// The point of an operand with this shape that broadcasting takes to the given one.
Point narrowed(const Point& point, const Shape& shape) {
  Point result(point.end() - std::ssize(shape), point.end());
  for (size_t axis = 0; axis < shape.size(); ++axis)
    if (shape[axis] == 1) result[axis] = i32(0);
  return result;
}

Expr positionOf(const Point& point, const Shape& shape) {
  Expr position = i32(0);
  for (size_t axis = 0; axis < shape.size(); ++axis)
    position = compiler::plus(compiler::times(position, i32(shape[axis])), point[axis]);
  return position;
}

}  // namespace

Expr Body::declare(const Stmt& declaration) {
  add(declaration);
  return ref(declaration.variable());
}

Expr Body::bind(std::string name, const Expr& value) {
  return compiler::isAtom(value) ? value : declare(let(std::move(name), value));
}

Point Body::pointAt(const Expr& position, const Shape& shape) {
  const Expr flat = bind("position", position);
  const int64_t count = cellCount(shape);
  Point point;
  int64_t span = count;
  for (const int64_t extent : shape) {
    const int64_t stride = span / extent;
    Expr coordinate = stride == 1 ? flat : Expr(Op::Div, {flat, i32(stride)});
    if (span != count) coordinate = Expr(Op::Rem, {coordinate, i32(extent)});
    point.push_back(extent == 1 ? i32(0) : bind(stride == 1 ? "col" : "row", coordinate));
    span = stride;
  }
  return point;
}

Stmt Body::block() const { return ir::block(statements_); }

void Elements::define(const Variable& tile, const Expr& meaning) {
  meanings_.insert_or_assign(tile, meaning);
}

Expr Elements::valueAt(const Expr& value, const Point& wider, Body& body) const {
  if (!value.holdsTile()) return value;
  const Point point = narrowed(wider, value.shape());
  if (compiler::isAccess(value)) return accessAt(value, point, body);
  switch (value.op()) {
    case Op::Ref: return valueAt(read(meaningOf(value)), point, body);
    case Op::Arange: return point[0];
    case Op::Transpose: {
      Point source(point.size());
      for (size_t axis = 0; axis < point.size(); ++axis) source[value.ints()[axis]] = point[axis];
      return valueAt(value[0], source, body);
    }
    case Op::Reshape:
      return valueAt(value[0], body.pointAt(positionOf(point, value.shape()), value[0].shape()),
                     body);
    case Op::Index: {
      Point source = follow(value, point, body);
      for (Expr& coordinate : source)
        coordinate = body.bind("at", cast(coordinate, ElementType::I32));
      return valueAt(value[0], source, body);
    }
    default: break;
  }
  std::vector<Node> operands = value.operands();
  for (Node& operand : operands) operand = valueAt(operand, point, body);
  return value.withOperands(std::move(operands));
}

Expr Elements::cellAt(const Expr& place, const Point& point, Body& body) const {
  const Variable& base = baseOf(place);
  const Expr buffer = base.type().isPlace() ? ref(base) : meanings_.at(base);
  return index(buffer, place.is(Op::Index) ? follow(place, point, body) : point);
}

Node Elements::accessAt(const Node& access, const Point& point, Body& body) const {
  std::vector<Node> operands = {cellAt(access[0], point, body)};
  for (size_t i = 1; i < access.size(); ++i) operands.push_back(valueAt(access[i], point, body));
  return access.withOperands(std::move(operands));
}

Point Elements::follow(const Expr& indexed, const Point& point, Body& body) const {
  const Indexing indexing = analyseIndex(indexed.operands()).value();
  Point source;
  for (const auto& [part, axis] : indexing.axes) {
    if (axis < 0) {
      source.push_back(part);
    } else if (part.is(Op::All)) {
      source.push_back(point[axis]);
    } else if (part.is(Op::Slice)) {
      source.push_back(shifted(part[0], point[axis], padded_.has(indexed)));
    } else {
      const Point upToPart(point.begin(), point.begin() + axis + part.type().rank());
      source.push_back(valueAt(part, upToPart, body));
    }
  }
  return source;
}

int Elements::costOf(const Node& node) const {
  if (node.is(Op::Ref) && node.holdsTile()) return costOf(meaningOf(node));
  int cost = 1;
  for (const Node& operand : node.operands()) cost += costOf(operand);
  return cost;
}

}  // namespace tilefuzz::targets::threads
