#include "generator/variables.h"

#include <array>
#include <cmath>

#include "generator/accesses.h"
#include "generator/conversions.h"
#include "generator/hints.h"
#include "generator/memory.h"
#include "generator/operands.h"
#include "generator/positions.h"
#include "generator/steps.h"

namespace tilefuzz::generator {
namespace {

using enum ElementType;

constexpr int kTries = 6;

// clang-format off
constexpr auto kCombiners = std::to_array<Weighted<Op>>({
    {Op::Add, 24}, {Op::Sub, 6}, {Op::Xor, 4}, {Op::Max, 3}, {Op::Min, 2}, {Op::Mul, 2},
    {Op::Or, 1}, {Op::And, 1}, {Op::Shl, 1}, {Op::Shr, 1}, {Op::Div, 1}, {Op::Rem, 1}});
constexpr auto kAccumulators = std::to_array<Weighted<Op>>({
    {Op::Add, 16}, {Op::Sub, 2}, {Op::Xor, 2}, {Op::Max, 2}, {Op::Min, 1}});
// clang-format on

bool isUniformVariable(Builder& b, const Expr& target) {
  return !target.type().isPlace() && b.isUniform(target);
}

std::optional<Expr> pickAssignable(Builder& b, const std::function<bool(const Named&)>& suits) {
  const Named* named = b.random().row(b.pool().values, [&](const Named& each) {
    const bool allowed = !b.scope().divergent || !isUniformVariable(b, each.target);
    return each.assignable && allowed && suits(each) ? 1 : 0;
  });
  return named == nullptr ? std::nullopt : std::optional(named->target);
}

Expr declareVariable(Builder& b) {
  const Expr start = startingValue(b);
  const Stmt declaration =
      ir::var(b.name("v"), start.type(), b.random().mostly() ? start : operand(b, start.type()));
  b.emit(withLayoutHint(b, declaration));
  if (!start.holdsTile() && b.allowsThread() && b.random().mostly())
    b.markVarying(declaration.variable());
  const Expr variable = ir::ref(declaration.variable());
  b.addValue(variable, true);
  return variable;
}

Expr declarePrivateCell(Builder& b) {
  AccessRequest request{launch::Access::InOut, Type::value(drawNumeric(b)), b.blockIds()};
  request.coordinates.push_back({ir::leaf(Op::Thread), b.kernel().threads});
  const Expr cell = newAccess(b, request).place;
  b.addValue(cell, true);
  return cell;
}

// `target op= value`, if that is defined and a sum has room for all trips of the loops round it.
std::optional<Stmt> combined(Builder& b, Op op, const Expr& target, const Expr& value) {
  const Expr result = binary(op, ir::read(target), value);
  if (!b.admits(result) || (op == Op::Div && isFloat(value.element()))) return std::nullopt;
  const Range range = b.rangeOf(value);
  if ((op == Op::Add || op == Op::Sub) && b.repeats() > 1 &&
      !sumRange(range, 2 * b.repeats(), value.element()))
    return std::nullopt;
  if (op == Op::Mul && b.repeats() > 1 && range.magnitude() > 3) return std::nullopt;
  return ir::isCombiner(op) && b.has(Op::Update) && b.random().mostly()
             ? ir::update(op, target, value)
             : ir::assign(target, result);
}

// The result shows in which order the values came.
std::optional<Stmt> combinedInOrder(Builder& b, const Expr& target, const Expr& value) {
  const Expr result = b.random().coin() || b.repeats() > 6
                          ? binary(Op::Sub, value, ir::read(target))
                          : binary(Op::Add, binary(Op::Mul, ir::read(target), 2), value);
  const bool hasRoom = sumRange(b.rangeOf(value), 4096, value.element()).has_value();
  return hasRoom && b.admits(result) ? std::optional(ir::assign(target, result)) : std::nullopt;
}

Expr partOfVariable(Builder& b, const Expr& tile) {
  std::vector<Expr> parts = drawParts(b, tile.shape());
  if (b.has(Feature::Scatter) && b.random().rarely())
    parts.back() = permute(b, ir::arange(tile.shape().back()), tile.shape().back());
  return subscript(tile, parts);
}

Expr startOf(Builder& b, Op op, ElementType element) {
  if (op != Op::Min && op != Op::Max)
    return b.random().coin() ? constant(0, element) : smallLiteral(b.random(), element);
  const double sign = op == Op::Min ? 1 : -1;
  const bool infinite = isFloat(element) && floatFormat(element).hasInfinity &&
                        b.has(Feature::Infinity) && b.chance(Odds::InfiniteStart);
  return constant(sign * (infinite ? HUGE_VAL : std::min(exactLimit(element), 100.0)), element);
}

void accumulateInNewVariable(Builder& b, const Expr& value) {
  ElementType element = value.element();
  if (byteSize(element) < 4 && b.repeats() > 1 && (isBool(value) || b.random().mostly()))
    element = isFloat(element) ? F32 : I32;
  const Op op = element == Bool ? Op::Xor : b.random().draw(kAccumulators);
  const Stmt declaration = withLayoutHint(
      b, ir::var(b.name("acc"), Type::value(element, value.shape()), startOf(b, op, element)));
  // One that is declared further out need not be handed on by each scope in between.
  const size_t outside = b.random().mostly() ? 0 : b.depth() - 1;
  b.emit(declaration, outside);
  if (!b.isUniform(value)) b.markVarying(declaration.variable());
  const Expr variable = ir::ref(declaration.variable());
  b.pool().values.push_back({variable, true, true, outside});
  const Expr term = ir::cast(value, element);
  const bool overwrites = b.repeats() == 1 && b.random().coin();
  std::optional<Stmt> statement =
      overwrites ? ir::assign(variable, term) : combined(b, op, variable, term);
  if (op == Op::Add && b.repeats() > 1 && b.random().rarely())
    statement = combinedInOrder(b, variable, term);
  if (!statement) statement = combined(b, isFloat(element) ? Op::Max : Op::Xor, variable, term);
  statement ? b.emit(*statement) : b.fail();
}

}  // namespace

Expr anyAssignable(Builder& b) {
  const std::optional<Expr> known = pickAssignable(b, [](const Named&) { return true; });
  if (known && b.random().mostly()) return *known;
  const bool inMemory = b.allowsThread() && b.has(Feature::VaryingLoad) && b.random().sometimes();
  return inMemory ? declarePrivateCell(b) : declareVariable(b);
}

void overwriteValue(Builder& b, const Expr& target) {
  const Type type = Type::value(target.element(), target.shape());
  const Expr value = b.uniformIf(isUniformVariable(b, target), [&] {
    const Expr start = operand(b, type);
    return b.random().coin() ? start : growInto(b, start, type).value_or(start);
  });
  b.emit(ir::assign(target, value));
}

void assignTo(Builder& b, const Expr& whole) {
  const std::optional<Stmt> statement = b.uniformIf(isUniformVariable(b, whole), [&] {
    const bool inPart =
        whole.type().isTile() && b.has(Feature::TilePartAssignment) && b.random().sometimes();
    const Expr target = inPart ? partOfVariable(b, whole) : whole;
    const Type type = Type::value(target.element(), target.shape());
    std::optional<Stmt> result;
    for (int i = 0; i < kTries && !result; ++i) {
      const std::optional<Expr> value =
          b.random().coin() ? growInto(b, startingValue(b), type) : std::optional(operand(b, type));
      if (!value || *value == ir::read(target)) continue;
      // To overwrite all of it in the scope that wrote it would make the earlier write dead.
      if (inPart ? b.random().coin() : b.depth() > 0 && b.random().sometimes())
        result = ir::assign(target, *value);
      else if (b.random().rarely())
        result = combinedInOrder(b, target, *value);
      else
        result = combined(b, b.random().draw(kCombiners), target, *value);
    }
    return result;
  });
  statement ? b.emit(*statement) : b.fail();
}

void accumulate(Builder& b, const Expr& value) {
  const std::optional<Expr> known = pickAssignable(b, [&](const Named& each) {
    return each.depth < b.depth() && each.target.shape() == value.shape() &&
           each.target.element() == value.element() &&
           (b.isUniform(value) || !isUniformVariable(b, each.target));
  });
  const std::optional<Stmt> statement =
      known && b.random().mostly() ? combined(b, Op::Add, *known, value) : std::nullopt;
  statement ? b.emit(*statement) : accumulateInNewVariable(b, value);
}

State drawState(Builder& b) {
  if (b.scope().divergent || !b.has(Op::Shared) || b.random().coin())
    return {ir::read(anyAssignable(b))};
  const Memory memory = anyWritableMemory(b);
  return {readMemory(b, memory), memory};
}

Expr readState(Builder& b, const State& state) {
  return b.chance(Odds::PlainCopy) ? state.value : grow(b, state.value);
}

void disturb(Builder& b, const State& state) {
  if (state.memory) return overwriteUnderAnyName(b, *state.memory);
  assignTo(b, state.target());
}

void assignVariable(Builder& b) { assignTo(b, anyAssignable(b)); }

}  // namespace tilefuzz::generator
