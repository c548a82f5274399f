#include "targets/triton/tiles.h"

#include <fmt/format.h>

#include <limits>

namespace tilefuzz::targets::triton {
namespace {

using enum ElementType;
using ir::Op;

constexpr Version kFirstWithNarrowDots{{3, 5, 0}};

Value neutral(Op op, ElementType element) {
  if (op == Op::Sum) return zero(element);
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (isFloat(element)) return literal(op == Op::ReduceMin ? kInfinity : -kInfinity, element);
  return literal(op == Op::ReduceMin ? highest(element) : lowest(element), element);
}

// The tile with the padding of one axis made neutral for the reduction.
Value filled(Op op, const Value& tile, int axis) {
  const std::optional<Value> mask = inside(tile.shape, axis);
  if (!mask || (op == Op::Sum && tile.zeroPadded)) return tile;
  return where(*mask, tile, neutral(op, tile.element));
}

std::string combinerOf(Writer& writer, Op op) {
  return std::string(writer.helper(op == Op::Sum || op == Op::Cumsum ? "combine_add"
                                   : op == Op::ReduceMin             ? "combine_min"
                                                                     : "combine_max"));
}

// A sum is rounded to its type, and an extreme is one of the terms.
auto wayBack(Op op) { return op == Op::Sum || op == Op::Cumsum ? cast : restored; }

// Each release widens other narrow types in its standard functions, so all are cast back.
Value narrowed(const Value& result) {
  if (byteSize(result.element) >= 4) return result;
  return {fmt::format("{}.to({})", result.text, dtypeOf(result.element)), result.element,
          result.shape};
}

bool suitsTensorCores(const Writer& writer, const Value& left, const Value& right) {
  const int64_t leastSide = writer.version < kFirstWithNarrowDots ? 16 : 1;
  return (isFloat(left.element) || left.element == I8) &&
         padded(left.shape[1]) >= (byteSize(left.element) == 1 ? 32 : 16) &&
         padded(left.shape[0]) >= leastSide && padded(right.shape[1]) >= leastSide;
}

}  // namespace

Value transpose(const Value& tile, const std::vector<int64_t>& axes) {
  if (tile.rank() == 1) return tile;
  Shape shape;
  for (const int64_t axis : axes) shape.push_back(tile.shape[axis]);
  Value result = axes == std::vector<int64_t>{1, 0}
                     ? call("tl.trans", {tile.text}, tile.element, shape)
                     : call("tl.permute", {tile.text, fmt::format("[{}]", fmt::join(axes, ", "))},
                            tile.element, shape);
  result.zeroPadded = tile.zeroPadded;
  return result;
}

Value reduce(Writer& writer, Op op, const Value& tile, int axis) {
  const Value terms = filled(op, widened(tile), axis);
  Shape shape = tile.shape;
  shape.erase(shape.begin() + axis);
  std::vector arguments = {terms.text, fmt::to_string(axis)};
  if (writer.option("reduce") == "combine") {
    arguments.push_back(combinerOf(writer, op));
    return wayBack(op)(call("tl.reduce", arguments, terms.element, shape), tile.element);
  }
  const std::string_view function = op == Op::Sum         ? "tl.sum"
                                    : op == Op::ReduceMin ? "tl.min"
                                                          : "tl.max";
  return wayBack(op)(narrowed(call(function, arguments, terms.element, shape)), tile.element);
}

// The padding comes last on its axis, so no scan reaches it early.
Value scan(Writer& writer, Op op, const Value& tile, int axis) {
  const Value terms = widened(tile);
  std::vector arguments = {terms.text, fmt::to_string(axis)};
  if (op == Op::Cumsum && writer.option("reduce") != "combine")
    return cast(narrowed(call("tl.cumsum", arguments, terms.element, tile.shape)), tile.element);
  arguments.push_back(combinerOf(writer, op));
  return wayBack(op)(call("tl.associative_scan", arguments, terms.element, tile.shape),
                     tile.element);
}

Value dot(Writer& writer, const Value& left, const Value& right,
          const std::optional<Value>& accumulator) {
  const ElementType element = isFloat(left.element) ? F32 : I32;
  const Shape shape = {left.shape[0], right.shape[1]};
  const Value a = filled(Op::Sum, left, 1);
  const Value b = filled(Op::Sum, right, 0);
  if (!suitsTensorCores(writer, left, right)) {
    const Value terms = infix(onAxis(cast(a, element), 0, 3), "*", onAxis(cast(b, element), 1, 3));
    const Value product = call("tl.sum", {terms.text, "1"}, element, shape);
    return accumulator ? infix(*accumulator, "+", product) : product;
  }
  std::vector arguments = {a.text, b.text};
  if (accumulator) arguments.push_back(spread(*accumulator, shape).text);
  if (element == I32) arguments.emplace_back("out_dtype=tl.int32");
  if (const std::string precision = writer.option("input_precision");
      left.element == F32 && !precision.empty())
    arguments.push_back(fmt::format("input_precision=\"{}\"", precision));
  return call("tl.dot", arguments, element, shape);
}

}  // namespace tilefuzz::targets::triton
