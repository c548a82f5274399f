#include "compiler/lowering/thread_accesses.h"

#include <algorithm>

#include "ir/build.h"

namespace tilefuzz::compiler {

using namespace ir;

namespace {

int64_t widthOf(const Node& access) { return access.hint(HintKind::Vector).value_or(1); }

// The neighbours of a fragment that start at a coordinate: a scalar, or a vector.
Expr packed(const Fragment& fragment, Shape coordinate, int64_t width) {
  std::vector<Node> elements;
  for (int64_t i = 0; i < width; ++i, ++coordinate.back())
    elements.push_back(fragment.at(coordinate));
  return width == 1 ? elements.front() : Expr(Op::Pack, std::move(elements));
}

Expr elementOf(const Expr& vector, int64_t position) {
  return vector.type().isScalar() ? vector : index(vector, {i32(position)});
}

}  // namespace

Expr ThreadAccesses::Addresses::at(const Shape& coordinate, int64_t width) const {
  Expr cell = base;
  Expr constant = i32(0);
  for (size_t i = 0; i < cells.axes.size(); ++i) {
    const Cells::Axis& axis = cells.axes[i];
    if (axis.placeAxis < 0) continue;
    const Expr position =
        gathers[i]
            ? cast(gathers[i]->values[gathers[i]->registers.position(coordinate, axis.placeAxis)],
                   ElementType::I32)
            : i32(coordinate[axis.placeAxis]);
    const Expr distance = times(position, axis.stride);
    Expr& sum = distance.integer() ? constant : cell;
    sum = plus(sum, distance);
  }
  return {Op::At,
          {ref(cells.buffer), plus(cell, constant)},
          {.ints = width > 1 ? Shape{width} : Shape{}}};
}

ThreadAccesses::Addresses ThreadAccesses::addresses(const Expr& place, const Layout& layout) {
  Addresses result{places_.cellsOf(place), i32(0)};
  for (const Cells::Axis& axis : result.cells.axes) {
    Expr start = lower_(axis.offset).values.front();
    if (axis.placeAxis >= 0 && !axis.gather)
      start = plus(start, thread_.offset(layout, axis.placeAxis));
    result.base = plus(result.base, times(start, axis.stride));
    result.gathers.push_back(axis.gather ? std::optional(lower_(*axis.gather)) : std::nullopt);
  }
  result.base = out_.bind("cell", result.base);
  return result;
}

std::vector<ThreadAccesses::Vector> ThreadAccesses::vectorsOf(const Node& access) {
  const Layout& layout = access.attributes().layout;
  Type type = Type::value(access[0].element(), access[0].shape());
  type.layout = layout;
  const Fragment fragment(type);
  std::vector<Vector> result;
  for (int64_t first = 0; first < fragment.registers.count(); first += widthOf(access)) {
    if (fragment.isDead(first)) continue;
    const Shape coordinate = fragment.registers.coordinate(first);
    result.push_back({first, coordinate, thread_.isInside(layout, type.shape, coordinate)});
  }
  return result;
}

Fragment ThreadAccesses::load(const Expr& node) {
  if (node.hint(HintKind::Matrix)) return loadMatrices(node);
  const Addresses from = addresses(node[0], node.type().layout);
  const bool masked = node.is(Op::MaskedLoad);
  const Fragment mask = lower_(masked ? node[1] : boolean(true));
  const Fragment other = lower_(masked ? node[2] : literal(0, node.element()));
  const int64_t width = widthOf(node);
  Fragment result(node.type());
  for (const auto& [first, coordinate, inside] : vectorsOf(node)) {
    const Expr place = from.at(coordinate, width);
    const Expr wanted = both(inside, mask.at(coordinate));
    const Expr vector = out_.bind(
        "loaded", wanted.integer() == 1
                      ? read(place)
                      : Expr(Op::MaskedLoad, {place, wanted, packed(other, coordinate, width)}));
    for (int64_t i = 0; i < width; ++i) result.values[first + i] = elementOf(vector, i);
  }
  return result;
}

Fragment ThreadAccesses::loadMatrices(const Expr& node) {
  const bool transposed = node.hint(HintKind::Matrix) == 2;
  const int wordAxis = transposed ? 0 : 1;
  const int64_t perWord = 4 / byteSize(node.element());
  Fragment result(node.type());

  // Up to two register bits choose among the matrices of one instruction. Lanes name rows: eight
  // lanes for each matrix.
  std::vector<CoordinateBit> choosers = result.registers.bits();
  std::erase_if(choosers,
                [&](CoordinateBit b) { return b.axis == wordAxis && 1 << b.bit < perWord; });
  choosers.resize(std::min<size_t>(choosers.size(), 2));
  Layout rows = node.type().layout;
  for (int lane = 0; lane < 3; ++lane) rows.threadBits[lane] = {0, lane};
  for (size_t i = 0; i < 2; ++i)
    rows.threadBits[3 + i] = i < choosers.size() ? choosers[i] : CoordinateBit();
  const Addresses from = addresses(node[0], rows);

  std::map<Shape, Expr> instructions;
  for (int64_t position = 0; position < result.registers.count(); ++position) {
    Shape start = result.registers.coordinate(position);
    int64_t element = start[wordAxis] % perWord;
    start[wordAxis] -= element;
    for (size_t i = 0; i < choosers.size(); ++i) {
      int64_t& part = start[choosers[i].axis];
      element += (part >> choosers[i].bit & 1) * perWord << i;
      part &= ~(int64_t{1} << choosers[i].bit);
    }
    const auto [entry, isNew] = instructions.try_emplace(start);
    if (isNew)
      entry->second =
          out_.bind("matrices", Expr(Op::LoadMatrix, {from.at(start, 4 * perWord)},
                                     {.ints = {1 << choosers.size(), transposed ? 1 : 0}}));
    result.values[position] = elementOf(entry->second, element);
  }
  return result;
}

Fragment ThreadAccesses::atomic(const Expr& node) {
  const Addresses to = addresses(node[0], node.type().layout);
  std::vector<Fragment> given;
  for (size_t i = 1; i < node.size(); ++i) given.push_back(lower_(node[i]));
  const Expr owner = thread_.isOwner(node.type().layout);
  Fragment result(node.type());
  for (const auto& [position, coordinate, inside] : vectorsOf(node)) {
    std::vector<Node> operands = {to.at(coordinate, 1)};
    for (const Fragment& fragment : given) operands.push_back(fragment.at(coordinate));
    Expr& old = result.values[position];
    old = out_.declare(var("old", old.type(), old));
    out_.add(onlyIf(both(owner, inside), assign(old, Expr(node.op(), std::move(operands)))));
  }
  return result;
}

void ThreadAccesses::store(const Stmt& node) {
  const Addresses to = addresses(node[0], node.attributes().layout);
  const Fragment value = lower_(node[1]);
  const Fragment mask = lower_(node.is(Op::MaskedStore) ? node[2] : boolean(true));
  for (const Vector& vector : vectorsOf(node)) {
    const Expr place = to.at(vector.coordinate, widthOf(node));
    const Expr stored = packed(value, vector.coordinate, widthOf(node));
    const Expr wanted = both(vector.inside, mask.at(vector.coordinate));
    out_.add(wanted.integer() == 1 ? assign(place, stored)
                                   : Stmt(Op::MaskedStore, {place, stored, wanted}));
  }
}

void ThreadAccesses::copy(const Stmt& node) {
  const Addresses to = addresses(node[0], node.attributes().layout);
  const Addresses from = addresses(node[1], node.attributes().layout);
  const Fragment mask = lower_(node[2]);
  const Fragment zero = lower_(literal(0, node[0].element()));
  const int64_t width = widthOf(node);
  for (const Vector& vector : vectorsOf(node)) {
    const Expr target = to.at(vector.coordinate, width);
    const Expr source = from.at(vector.coordinate, width);
    const Expr& wanted = mask.at(vector.coordinate);
    // `cp.async` moves no fewer than four bytes.
    const Stmt move =
        width * byteSize(target.element()) >= 4
            ? Stmt(Op::AsyncCopy, {target, source, wanted})
            : assign(target, Expr(Op::MaskedLoad,
                                  {source, wanted, packed(zero, vector.coordinate, width)}));
    out_.add(onlyIf(vector.inside, move));
  }
}

}  // namespace tilefuzz::compiler
