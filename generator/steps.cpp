#include "generator/steps.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "generator/accesses.h"
#include "generator/conditions.h"
#include "generator/conversions.h"
#include "generator/functions.h"
#include "generator/operands.h"
#include "generator/parameters.h"
#include "generator/positions.h"

namespace tilefuzz::generator {
namespace {

using enum ElementType;

constexpr int kTriesPerStep = 5;
constexpr int64_t kLongestTable = 64;

// clang-format off
constexpr auto kStepCounts = std::to_array<Weighted<int>>({{1, 5}, {2, 4}, {3, 1}});
constexpr auto kArithmetic = std::to_array<Weighted<Op>>({
    {Op::Add, 10}, {Op::Sub, 6}, {Op::Mul, 6}, {Op::Min, 1}, {Op::Max, 2}});
constexpr auto kDivisions = std::to_array<Weighted<Op>>({
    {Op::Div, 3}, {Op::Rem, 3}, {Op::FloorDiv, 3}, {Op::FloorMod, 2}, {Op::CeilDiv, 3}});
constexpr auto kDivisors = std::to_array<Weighted<double>>({
    {2, 5}, {3, 5}, {4, 5}, {5, 2}, {6, 1}, {7, 2}, {8, 3}, {16, 1}, {24, 1}, {32, 1},
    {-2, 2}, {-3, 2}, {-4, 1}});
constexpr std::array kConstantOps = {
    Op::Add, Op::Add, Op::Sub, Op::Sub, Op::Sub, Op::Mul, Op::Mul, Op::Div, Op::Rem, Op::Rem,
    Op::FloorDiv, Op::FloorMod, Op::CeilDiv, Op::Min, Op::Max, Op::And, Op::Or, Op::Xor, Op::Shl,
    Op::Shr};
// clang-format on

ElementType drawInteger(Builder& b) {
  return b.random().pick({I8, I16, I32, I64, U8, U16, U32, U32, U64});
}

Expr inEitherOrder(Builder& b, Op op, const Expr& value, const Expr& other) {
  return b.random().mostly() ? binary(op, value, other) : binary(op, other, value);
}

// For a result that says much less than the value: often, both together.
Expr besideOriginal(Builder& b, const Expr& value, const Expr& lossy) {
  if (value.depth() > 3 || b.random().coin()) return lossy;
  return admitted(b, binary(Op::Add, lossy, value)).value_or(lossy);
}

std::optional<Expr> arithmetic(Builder& b, const Expr& value) {
  if (isBool(value)) return std::nullopt;
  return inEitherOrder(b, b.random().draw(kArithmetic), value, operand(b, value.type()));
}

std::optional<Expr> bitwise(Builder& b, const Expr& value) {
  if (!isInteger(value.element())) return std::nullopt;
  const Op op = b.random().pick({Op::Xor, Op::Xor, Op::And, Op::Or});
  const Expr result = inEitherOrder(b, op, value, operand(b, value.type()));
  return op == Op::Xor ? result : besideOriginal(b, value, result);
}

std::optional<Expr> divide(Builder& b, const Expr& value) {
  const ElementType element = value.element();
  if (!isInteger(element)) return std::nullopt;
  const Range range = b.rangeOf(value);
  const bool moves = isSigned(element) && range.lo >= 0 && b.chance(Odds::CrossZero);
  const Expr dividend = moves ? binary(Op::Sub, value, std::ceil(range.hi / 4)) : value;
  const double size = b.random().draw(kDivisors);
  std::optional<Expr> divisor = number(b, isSigned(element) ? size : std::abs(size), element);
  if (b.random().rarely()) divisor = confine(b, operand(b, value.type()), 1, 8);
  if (!divisor) return std::nullopt;
  return besideOriginal(b, value, binary(b.random().draw(kDivisions), dividend, *divisor));
}

// The division must not move out of the ternary.
std::optional<Expr> divideUnlessZero(Builder& b, const Expr& value) {
  if (!isInteger(value.element()) || !value.type().isScalar()) return std::nullopt;
  const Expr divisor = operand(b, value.type());
  if (!b.rangeOf(divisor).contains(0) || divisor.depth() > 3) return std::nullopt;
  return either(binary(Op::Gt, divisor, 0), binary(b.random().draw(kDivisions), value, divisor),
                value);
}

std::optional<Expr> shift(Builder& b, const Expr& value) {
  if (!isInteger(value.element())) return std::nullopt;
  const int last = bitWidth(value.element()) - 1;
  const int small = b.random().pick({1, 1, 2, 3, 4});
  std::optional<Expr> count =
      number(b, b.random().mostly() ? small : b.random().pick({last, last / 2 + 1}));
  if (b.random().sometimes()) count = asIndex(b, operand(b, Type::value(I32, value.shape())), 4);
  if (!count) return std::nullopt;
  return b.random().coin() ? binary(Op::Shl, value, *count)
                           : besideOriginal(b, value, binary(Op::Shr, value, *count));
}

std::optional<Expr> negate(Builder& b, const Expr& value) {
  if (isBool(value)) return unary(Op::Not, value);
  return unary(b.random().pick({Op::Neg, Op::Abs, Op::BitNot}), value);
}

std::optional<Expr> changeType(Builder& b, const Expr& value) {
  const ElementType element = b.random().mostly() ? drawNumeric(b) : I32;
  return element == value.element() ? std::nullopt : convert(b, value, element);
}

// Each cast may narrow, widen or change the sign, and several do not always make one.
std::optional<Expr> castInChain(Builder& b, const Expr& value) {
  const bool integers = isInteger(value.element()) && b.random().mostly();
  Expr result = value;
  for (int left = b.random().pick({1, 2, 2}); left > 0; --left)
    result = ir::cast(result, integers ? drawInteger(b) : drawElement(b.random(), b.plan().limits));
  return ir::cast(result, b.random().coin() ? value.element()
                          : integers        ? drawInteger(b)
                                            : drawNumeric(b));
}

// Arithmetic on narrow floats soon rounds, so kernels widen them first.
std::optional<Expr> widen(Builder& b, const Expr& value) {
  if (byteSize(value.element()) >= 4 || isBool(value)) return std::nullopt;
  return arithmetic(b, ir::cast(value, isFloat(value.element()) ? F32 : I32));
}

std::optional<Expr> reinterpret(Builder& b, const Expr& value) {
  const ElementType from = value.element();
  std::vector<ElementType> others;
  for (const ElementType other : kElementTypes)
    if (other != from && other != Bool && byteSize(other) == byteSize(from) && b.has(other) &&
        !(isFloat(other) && isFloat(from)))
      others.push_back(other);
  if (others.empty() || from == Bool) return std::nullopt;
  const ElementType to = b.random().pick(others);
  if (isFloat(from)) {
    const bool mayBeZero = b.rangeOf(value).contains(0);
    return ir::bitcast(mayBeZero ? binary(Op::Add, unary(Op::Abs, value), 1) : value, to);
  }
  if (!isFloat(to)) return ir::bitcast(value, to);
  // As in dequantisation: low bits under a fixed exponent are a float, plus a power of two.
  const FloatFormat format = floatFormat(to);
  const double unit = std::ldexp(1, format.fractionBits);
  const double exponent = (1 << (format.exponentBits - 1)) - 1 + format.fractionBits;
  const Expr bits =
      binary(Op::Or, binary(Op::And, value, std::min(unit - 1, 15.0)), exponent * unit);
  return binary(Op::Sub, ir::bitcast(bits, to), unit);
}

std::optional<Expr> compare(Builder& b, const Expr& value) {
  if (!isBool(value)) return test(b, value);
  const Expr other = drawMask(b, value.shape());
  const bool lazy = value.type().isScalar() && b.random().mostly();
  const Op op = lazy ? b.random().pick({Op::LogicalAnd, Op::LogicalOr})
                     : b.random().pick({Op::And, Op::Or, Op::Xor, Op::Eq, Op::Ne});
  return inEitherOrder(b, op, value, other);
}

Expr choice(Builder& b, const Expr& condition, const Expr& then, const Expr& otherwise) {
  return b.chance(Odds::SelectOnScalars) || !b.has(Op::Ternary)
             ? Expr(Op::Select, {condition, then, otherwise})
             : either(condition, then, otherwise);
}

std::optional<Expr> choose(Builder& b, const Expr& value) {
  if (isBool(value)) {
    const Type type = Type::value(drawNumeric(b), value.shape());
    const Expr then = operand(b, type);
    return choice(b, value, then, operand(b, type));
  }
  const bool onItself = value.depth() <= 2 && b.random().coin();
  const Expr condition = onItself ? test(b, value) : drawMask(b, value.shape());
  const Expr other =
      value.depth() <= 2 && b.random().coin() ? *arithmetic(b, value) : operand(b, value.type());
  return b.random().coin() ? choice(b, condition, value, other)
                           : choice(b, condition, other, value);
}

std::optional<Expr> approximate(Builder& b, const Expr& value) {
  if (!isFloat(value.element()) || byteSize(value.element()) == 1) return std::nullopt;
  switch (b.random().between(0, 2)) {
    case 0: return unary(Op::Sqrt, b.rangeOf(value).lo < 0 ? unary(Op::Abs, value) : value);
    case 1: {
      const double scale =
          std::ldexp(4, -std::ilogb(std::clamp(b.rangeOf(value).magnitude(), 4.0, 0x1p20)));
      return unary(Op::Exp2, scale == 1 ? value : binary(Op::Mul, value, scale));
    }
    default: {
      if (!b.has(Feature::FloatDivision)) return std::nullopt;
      const Expr other = operand(b, value.type());
      const bool mayBeZero = b.rangeOf(other).contains(0);
      return binary(Op::Div, value, mayBeZero ? binary(Op::Add, unary(Op::Abs, other), 1) : other);
    }
  }
}

// The value is an index into a new table, either confined to it or guarded.
std::optional<Expr> lookUp(Builder& b, const Expr& value) {
  if (!isInteger(value.element()) || (value.type().isTile() && !b.has(Feature::Gather)))
    return std::nullopt;
  const Range range = b.rangeOf(value);
  const auto reach = static_cast<int64_t>(std::clamp<double>(range.hi, 1, kLongestTable));
  const int64_t extent = b.random().between(reach / 2 + 1, reach);
  const ElementType element = drawNumeric(b);
  const Expr table =
      addBuffer(b, denseBuffer(b, Type::global(element, {extent}, launch::Access::In),
                               drawContents(b.random(), element, extent)));
  if (value.depth() > 2 || range.magnitude() > 2 * kLongestTable || b.random().sometimes()) {
    const std::optional<Expr> index = confine(b, value, 0, extent - 1);
    return index ? std::optional(ir::read(ir::index(table, {*index}))) : std::nullopt;
  }
  const Expr below = binary(Op::Lt, value, number(b, extent, value.element()));
  const Expr guard = range.lo < 0 ? both(binary(Op::Ge, value, 0), below) : below;
  return readGuarded(b, {ir::index(table, {value}), guard});
}

std::optional<Expr> addGuardedLoad(Builder& b, const Expr& value) {
  if (isBool(value)) return std::nullopt;
  const Expr load = loadInput(b, value.type(), {.mayReachOutside = true});
  if (!load.is(Op::Ternary) || !load[1].is(Op::Load) || b.random().mostly())
    return binary(Op::Add, value, load);
  // The same guard, as the left side of `&&`.
  return either(both(load[0], binary(Op::Gt, load[1], 0)), value, operand(b, value.type()));
}

// Arithmetic with literals, then something that a compiler's own ranges might decide.
std::optional<Expr> probeRange(Builder& b, const Expr& value) {
  if (value.depth() > 3 || !isInteger(value.element())) return std::nullopt;
  const Expr probe = growByConstants(b, value);
  if (b.random().coin()) return choice(b, test(b, probe), value, operand(b, value.type()));
  const Op op = b.random().pick({Op::Min, Op::Max});
  return besideOriginal(b, value, binary(op, probe, b.random().between(-1, 2)));
}

constexpr auto kSteps = std::to_array<Choice<Step>>({
    {arithmetic, 22},
    {widen, 8, 0.8},
    {bitwise, 6, 0.6},
    {divide, 9, 0.6},
    {divideUnlessZero, 4, 0.3, Op::Ternary},
    {shift, 6, 0.5},
    {negate, 5, 0.55},
    {changeType, 8, 0.85},
    {reinterpret, 6, 0.25, Op::Bitcast},
    {compare, 3, 0.5},
    {choose, 9, 0.75},
    {approximate, 16, 0.42},
    {lookUp, 6, 0.5, Op::Load},
    {addGuardedLoad, 5, 0.45, Op::Load},
    {applyIdentity, 14, 0.55},
    {probeRange, 10, 0.5},
    {castInChain, 8, 0.5},
    {callFunction, 8, 0.5, Op::Call},
    {rearrangeTile, 40, 0.95, Feature::Rank1},
});

std::optional<Expr> withConstant(Builder& b, const Expr& value) {
  const Op op = b.random().pick(kConstantOps);
  if (b.random().rarely()) return ir::cast(value, drawInteger(b));
  if (b.random().rarely()) return unary(b.random().pick({Op::Neg, Op::Abs, Op::BitNot}), value);
  return inEitherOrder(b, op, value, smallLiteral(b.random(), value.element()));
}

// Takes steps that are admitted and do not make a constant of the value.
template <class ChooseStep>
Expr takeSteps(Builder& b, Expr value, ChooseStep chooseStep) {
  int steps = b.random().draw(kStepCounts);
  for (int tries = steps * kTriesPerStep; steps > 0 && tries > 0 && !b.hasFailed(); --tries) {
    const std::optional<Expr> next = b.uniformIf(value.holdsTile(), [&] {
      const std::optional<Expr> tried = chooseStep()(b, value);
      return tried ? admitted(b, *tried) : std::nullopt;
    });
    if (!next || (b.rangeOf(*next).isPoint() && !b.rangeOf(value).isPoint())) continue;
    value = *next;
    --steps;
  }
  return value;
}

}  // namespace

Expr grow(Builder& b, const Expr& value) {
  return takeSteps(b, value, [&] { return b.choose(kSteps); });
}

std::optional<Expr> growInto(Builder& b, const Expr& value, const Type& type) {
  return b.uniformIf(type.isTile(), [&] {
    const std::optional<Expr> grown = adapt(b, grow(b, value), type);
    return grown ? grown : adapt(b, value, type);
  });
}

Expr growByConstants(Builder& b, const Expr& value) {
  return takeSteps(b, value, [] { return withConstant; });
}

}  // namespace tilefuzz::generator
