#include "targets/triton/addresses.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "ir/build.h"
#include "ir/rewrite.h"
#include "targets/triton/expressions.h"

namespace tilefuzz::targets::triton {
namespace {

using ir::Op;

// Alignments beyond this one make no difference, and products of two do not overflow.
constexpr int64_t kLargestDivisor = 1024;

Value scaled(const Value& position, const Value& stride) {
  return stride.text == "1" ? position : infix(position, "*", stride);
}

Value plainPointers(const Writer& writer, const Memory& memory, const Place& place) {
  const std::string style = writer.option("offsets");
  Value pointers{memory.pointer, ElementType::I64};
  std::optional<Value> sum;
  for (size_t axis = 0; axis < place.coordinates.size(); ++axis) {
    Value position = place.position(axis);
    if (position.text == "0") continue;
    if (style == "int64") position = cast(position, ElementType::I64);
    const Value offset = scaled(position, memory.strides[axis]);
    if (style == "summed")
      sum = sum ? infix(*sum, "+", offset) : offset;
    else
      pointers = infix(pointers, "+", offset);
  }
  if (sum) pointers = infix(pointers, "+", *sum);
  // Only a place that has no axis but new ones is left without its shape.
  return pointers.shape == place.shape ? pointers
                                       : infix(pointers, "+", spread(integer(0), place.shape));
}

// By how much an index grows with the loop's counter, if it is a sum of a multiple of the counter
// and of what can be computed before the loop.
std::optional<int64_t> slopeOf(const ir::Node& index, const ir::Stmt& loop) {
  if (index.element() != ElementType::I32) return std::nullopt;
  if (index.is(Op::Ref)) {
    if (index.variable() == loop.variable()) return 1;
    const bool changes =
        index.variable().role() == ir::Role::Var || ir::contains(loop, [&](const ir::Node& node) {
          return node.declares() && node.variable() == index.variable();
        });
    return changes ? std::nullopt : std::optional<int64_t>(0);
  }
  if (index.is(Op::Literal) || index.is(Op::Arange) || index.info().rule == ir::Rule::Id) return 0;
  if (!index.is(Op::Add) && !index.is(Op::Sub) && !index.is(Op::Mul)) return std::nullopt;
  const std::optional<int64_t> left = slopeOf(index[0], loop);
  const std::optional<int64_t> right = slopeOf(index[1], loop);
  if (!left || !right) return std::nullopt;
  if (!index.is(Op::Mul)) return index.is(Op::Add) ? *left + *right : *left - *right;
  if (*left == 0 && *right == 0) return 0;
  const std::optional<Integer> factor = index[*left == 0 ? 0 : 1].integer();
  const Integer slope = factor.value_or(0) * (*left + *right);
  if (!factor || slope < lowest(ElementType::I16) || slope > highest(ElementType::I16))
    return std::nullopt;
  return static_cast<int64_t>(slope);
}

// Pointers that are made before the innermost loop, and moved on at the end of each trip.
std::optional<Value> advancingPointers(Writer& writer, const Memory& memory, const Place& place) {
  if (writer.loops.empty() || memory.isWorkspace || place.isGather()) return std::nullopt;
  const ir::Stmt loop = writer.loops.back().statement;
  if (!loop.is(Op::For) || slopeOf(loop[0], loop) != 0 || !loop[2].integer()) return std::nullopt;
  const Integer step = *loop[2].integer();
  if (step < lowest(ElementType::I16) || step > highest(ElementType::I16)) return std::nullopt;

  Place first = place;
  std::optional<Value> distance;
  for (size_t axis = 0; axis < first.coordinates.size(); ++axis) {
    Coordinate& coordinate = first.coordinates[axis];
    if (coordinate.terms.empty()) continue;
    const ir::Node& term = coordinate.terms[0];
    const std::optional<int64_t> slope = slopeOf(term, loop);
    if (coordinate.terms.size() > 1 || !slope) return std::nullopt;
    coordinate.offset = evaluate(writer, ir::substitute(term, {{loop.variable(), loop[0]}}));
    if (*slope == 0) continue;
    const Value move = scaled(integer(*slope * static_cast<int64_t>(step)), memory.strides[axis]);
    distance = distance ? infix(*distance, "+", move) : move;
  }
  if (!distance) return std::nullopt;
  const Value start = plainPointers(writer, memory, first);
  Value pointers{writer.names.fresh(place.root.name() + "_ptrs"), start.element, start.shape};
  writer.loops.back().before.push_back(fmt::format("{} = {}", pointers.text, start.text));
  writer.loops.back().after.push_back(fmt::format("{} += {}", pointers.text, distance->text));
  return pointers;
}

int64_t divisorOf(const Writer& writer, const ir::Node& node) {
  const auto ofNumber = [](Integer number) {
    return number == 0 ? 0
                       : std::gcd(static_cast<int64_t>(number % kLargestDivisor), kLargestDivisor);
  };
  if (node.integer()) return ofNumber(*node.integer());
  if (node.is(Op::Add) || node.is(Op::Sub))
    return std::gcd(divisorOf(writer, node[0]), divisorOf(writer, node[1]));
  if (node.is(Op::Mul)) return ofNumber(divisorOf(writer, node[0]) * divisorOf(writer, node[1]));
  const auto found = writer.definitions.find(node.variable());
  if (!node.is(Op::Ref) || found == writer.definitions.end()) return 1;
  const ir::Stmt& definition = found->second;
  return std::gcd(divisorOf(writer, definition[0]),
                  definition.is(Op::For) ? divisorOf(writer, definition[2]) : 0);
}

}  // namespace

Value pointersTo(Writer& writer, const Memory& memory, const Place& place) {
  if (writer.option("access") == "advancing")
    if (std::optional<Value> pointers = advancingPointers(writer, memory, place)) return *pointers;
  return plainPointers(writer, memory, place);
}

int64_t divisorOf(const Writer& writer, const Coordinate& coordinate) {
  int64_t divisor = 0;
  for (const ir::Node& term : coordinate.terms)
    divisor = std::gcd(divisor, divisorOf(writer, term));
  return divisor;
}

}  // namespace tilefuzz::targets::triton
