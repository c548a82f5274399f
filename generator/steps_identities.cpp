// Steps that invite algebraic simplification. Beside each true identity they write its near misses,
// where the same rewrite would be wrong.
#include <array>

#include "generator/conditions.h"
#include "generator/operands.h"
#include "generator/steps.h"

namespace tilefuzz::generator {
namespace {

struct Pair {
  Op inner;
  Op outer;
};

// clang-format off
constexpr std::array kBinaryOps = {
    Op::Add, Op::Sub, Op::Mul, Op::Div, Op::Rem, Op::FloorDiv, Op::FloorMod, Op::CeilDiv, Op::Min,
    Op::Max, Op::And, Op::Or, Op::Xor, Op::Shl, Op::Shr};
constexpr std::array kComparisons = {Op::Eq, Op::Ne, Op::Lt, Op::Le, Op::Gt, Op::Ge};
constexpr auto kRelatedOps = std::to_array<Pair>({
    {Op::Add, Op::Add}, {Op::Add, Op::Sub}, {Op::Sub, Op::Add}, {Op::Sub, Op::Sub},
    {Op::Mul, Op::Mul}, {Op::Add, Op::Mul}, {Op::Mul, Op::Add},
    {Op::Mul, Op::Div}, {Op::Div, Op::Mul}, {Op::Div, Op::Div}, {Op::Add, Op::Div},
    {Op::Mul, Op::Rem}, {Op::Rem, Op::Rem}, {Op::Add, Op::Rem}, {Op::Rem, Op::Div},
    {Op::Mul, Op::FloorDiv}, {Op::FloorDiv, Op::FloorDiv}, {Op::FloorMod, Op::FloorMod},
    {Op::Shl, Op::Shr}, {Op::Shr, Op::Shl}, {Op::Shl, Op::Shl}, {Op::Shr, Op::Shr},
    {Op::Xor, Op::Xor}, {Op::And, Op::And}, {Op::And, Op::Or}, {Op::Or, Op::And},
    {Op::Min, Op::Max}, {Op::Max, Op::Min}, {Op::Min, Op::Min}});
// clang-format on

// A float division is no algebra, as it carries an error bound.
template <class Table, class OpsOf>
auto pickFor(Builder& b, const Expr& value, const Table& table, OpsOf opsOf) {
  const auto suits = [&](Op op) {
    return !isFloat(value.element()) ||
           (ir::infoOf(op).rule == ir::Rule::Numeric2 && op != Op::Div);
  };
  return *b.random().row(table, [&](const auto& each) {
    const auto [inner, outer] = opsOf(each);
    return suits(inner) && suits(outer) ? 1 : 0;
  });
}

Op pickOp(Builder& b, const Expr& value) {
  return pickFor(b, value, kBinaryOps, [](Op op) { return Pair{op, op}; });
}

// What may well be a constant is added to the value, so that the value still shows.
Expr keeping(Builder& b, const Expr& value, const Expr& term) {
  return b.random().coin() && !b.rangeOf(term).isPoint() ? term : binary(Op::Add, value, term);
}

std::optional<Expr> withSpecialConstant(Builder& b, const Expr& value) {
  const Expr special = constant(b.random().pick({0, 0, 1, 1, -1, 2, 4, 8}), value.element());
  const Op op = pickOp(b, value);
  return keeping(b, value,
                 b.random().mostly() ? binary(op, value, special) : binary(op, special, value));
}

std::optional<Expr> withItself(Builder& b, const Expr& value) {
  const Expr other = operand(b, value.type());
  const Expr twice =
      b.random().mostly()
          ? binary(pickOp(b, value), other, other)
          : ir::cast(binary(b.random().pick(kComparisons), other, other), value.element());
  return binary(Op::Add, value, twice);
}

std::optional<Expr> inChain(Builder& b, const Expr& value) {
  const auto [inner, outer] = pickFor(b, value, kRelatedOps, std::identity());
  const Expr first =
      b.random().mostly() ? smallLiteral(b.random(), value.element()) : operand(b, value.type());
  const Expr second = b.random().coin() ? first : smallLiteral(b.random(), value.element());
  const Expr once = b.random().mostly() ? binary(inner, value, first) : binary(inner, first, value);
  return b.random().mostly() ? binary(outer, once, second) : binary(outer, second, once);
}

std::optional<Expr> unaryTwice(Builder& b, const Expr& value) {
  const std::array ops = {Op::Neg, Op::Neg, Op::Abs, Op::BitNot};
  const Op inner = b.random().pick(ops);
  return unary(b.random().coin() ? inner : b.random().pick(ops), unary(inner, value));
}

std::optional<Expr> quotientAndRemainder(Builder& b, const Expr& value) {
  const Expr divisor = smallLiteral(b.random(), value.element());
  const Expr quotient = binary(b.random().pick({Op::Div, Op::FloorDiv}), value, divisor);
  const Expr remainder = binary(b.random().pick({Op::Rem, Op::FloorMod}), value, divisor);
  return binary(Op::Add, binary(Op::Mul, quotient, divisor), remainder);
}

std::optional<Expr> choiceOfComparands(Builder& b, const Expr& value) {
  const Expr other = operand(b, value.type());
  const Expr comparison = binary(b.random().pick(kComparisons), value, other);
  const Expr condition = b.random().coin() ? comparison : unary(Op::Not, comparison);
  return b.random().coin() ? either(condition, value, other) : either(condition, other, value);
}

std::optional<Expr> decidedChoice(Builder& b, const Expr& value) {
  const Expr condition = drawMask(b, value.shape());
  const Expr other = operand(b, value.type());
  if (b.random().coin()) return either(condition, either(condition, value, other), other);
  const Op op = b.random().pick({Op::And, Op::Or, Op::Xor, Op::Eq});
  return either(binary(op, condition, ir::boolean(b.random().coin())), value, other);
}

constexpr auto kIdentities = std::to_array<Choice<Step>>({
    {withSpecialConstant, 8},
    {withItself, 3},
    {inChain, 10},
    {unaryTwice, 2},

    {quotientAndRemainder, 1},
    {choiceOfComparands, 2},
    {decidedChoice, 2},
});

}  // namespace

std::optional<Expr> applyIdentity(Builder& b, const Expr& value) {
  // Most of these write the value twice.
  if (isBool(value) || value.depth() > 4) return std::nullopt;
  return b.choose(kIdentities)(b, value);
}

}  // namespace tilefuzz::generator
