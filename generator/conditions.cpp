#include "generator/conditions.h"

#include <array>
#include <cmath>

#include "generator/accesses.h"
#include "generator/operands.h"
#include "generator/parameters.h"
#include "generator/positions.h"
#include "generator/steps.h"

namespace tilefuzz::generator {
namespace {

using enum ElementType;
using Subject = std::optional<Expr>(Builder&);

constexpr int kTries = 6;
constexpr auto kOrders =
    std::to_array<Weighted<Op>>({{Op::Lt, 5}, {Op::Le, 2}, {Op::Gt, 3}, {Op::Ge, 3}});

Expr atEdge(Builder& b, const Expr& value, const Range& range) {
  const double edge = (b.random().coin() ? range.lo : range.hi) + b.random().between(-1, 1);
  const Op op = b.random().rarely() ? b.random().pick({Op::Eq, Op::Ne}) : b.random().draw(kOrders);
  return binary(op, value, std::round(edge));
}

Expr inMiddle(Builder& b, const Expr& value, const Range& range) {
  // Ranges are loose, and real values crowd round 0 where they reach to both sides of it.
  const bool spansZero = range.lo < -1 && range.hi > 1;
  const double share = b.random().pick({0.25, 0.5, 0.5, 0.5, 0.75});
  double middle = std::ceil(range.lo + (range.hi - range.lo) * share);
  if (spansZero) middle = b.random().between(-1, 1);
  // Unsigned values that have wrapped crowd at both ends.
  if (!spansZero && range == Range::whole(value.element()) && b.random().coin())
    middle = b.random().between(1, 40);
  if (range.hi - range.lo < 4 && range.grain == 1 && b.random().coin())
    return binary(b.random().pick({Op::Eq, Op::Ne}), value, middle);
  const Op op = middle == range.hi ? b.random().pick({Op::Lt, Op::Ge}) : b.random().draw(kOrders);
  const Expr threshold =
      b.random().coin() ? constant(middle, value.element()) : number(b, middle, value.element());
  return b.random().mostly() ? binary(op, value, threshold) : binary(op, threshold, value);
}

Expr byResidue(Builder& b, const Expr& value) {
  const Expr residue = b.random().coin() ? binary(Op::Rem, value, b.random().pick({2, 3, 4}))
                                         : binary(Op::And, value, b.random().pick({1, 1, 2, 3}));
  return binary(b.random().pick({Op::Eq, Op::Ne}), residue, 0);
}

Expr drawTest(Builder& b, const Expr& value) {
  const Range range = b.rangeOf(value);
  if (std::isinf(range.magnitude())) return binary(b.random().draw(kOrders), value, 0);
  if (range.isPoint() || b.chance(Odds::EdgeThreshold)) return atEdge(b, value, range);
  if (isInteger(value.element()) && range.hi - range.lo > 2 && b.random().sometimes())
    return byResidue(b, value);
  if (range.lo < 0 && b.random().sometimes())
    return binary(b.random().draw(kOrders), value, operand(b, value.type()));
  return inMiddle(b, value, range);
}

std::optional<Expr> onThread(Builder& b) {
  if (!b.allowsThread()) return std::nullopt;
  const Expr thread = ir::leaf(Op::Thread);
  return b.kernel().threads > 32 && b.random().sometimes()
             ? binary(b.random().pick({Op::Div, Op::Rem}), thread, 32)
             : thread;
}

std::optional<Expr> onThreadFromInput(Builder& b) {
  return b.allowsThread() ? std::optional(threadFromInput(b)) : std::nullopt;
}

std::optional<Expr> onBlock(Builder& b) {
  const std::vector<Coordinate> ids = b.blockIds();
  return ids.empty() ? std::nullopt : std::optional(b.random().pick(ids).index);
}

std::optional<Expr> onIteration(Builder& b) {
  const std::vector<Coordinate> loops = b.iterations();
  return loops.empty() ? std::nullopt : std::optional(b.random().pick(loops).index);
}

std::optional<Expr> onParameter(Builder& b) { return scalarParameter(b, b.random().between(0, 5)); }

std::optional<Expr> onArithmeticOfIds(Builder& b) {
  const std::optional<Expr> id = anyId(b);
  return id ? std::optional(growByConstants(b, *id)) : std::nullopt;
}

std::optional<Expr> onData(Builder& b) {
  const Expr value = operand(b, Type::value(b.random().pick(b.plan().elements)));
  return value.is(Op::Literal) ? std::nullopt : std::optional(value);
}

// What a condition, or one part of it, compares.
Expr subjectOf(Builder& b, const Expr& condition) {
  const ir::Rule rule = condition.info().rule;
  if (rule == ir::Rule::Logical || rule == ir::Rule::Bool1)
    return subjectOf(b, b.random().pick(condition.operands()));
  if (rule != ir::Rule::Order && rule != ir::Rule::Equality) return condition;
  return condition[condition[0].is(Op::Literal) ? 1 : 0];
}

std::optional<Expr> onEnclosingSubject(Builder& b) {
  const std::optional<Expr>& outer = b.scope().condition;
  return outer && b.pool().reaches(*outer) ? std::optional(subjectOf(b, *outer)) : std::nullopt;
}

std::optional<Expr> onConstant(Builder& b) { return smallLiteral(b.random(), I32); }

constexpr auto kSubjects = std::to_array<Choice<Subject>>({
    {onThread, 12, 0.9, Op::Thread},
    {onThreadFromInput, 3, 0.5, Op::Thread},
    {onBlock, 10, 0.85},
    {onIteration, 14, 0.8},
    {onParameter, 3, 0.6, Feature::ScalarParameter},
    {onArithmeticOfIds, 8, 0.6},
    {onData, 10},
    {onEnclosingSubject, 20, 0.7},
    {onConstant, 1, 0.3},
});

Expr simpleCondition(Builder& b) {
  for (int i = 0; i < kTries; ++i)
    if (const std::optional<Expr> subject = b.choose(kSubjects)(b); subject && b.admits(*subject))
      if (const Expr condition = test(b, *subject); b.admits(condition)) return condition;
  return ir::boolean(true);
}

}  // namespace

Expr test(Builder& b, const Expr& value) {
  if (isBool(value)) return value;
  Expr result = drawTest(b, value);
  // One that cannot hold leaves more code dead than one that must, so it is rarer.
  if (b.rangeOf(result).hi == 0) result = drawTest(b, value);
  return b.admits(result) ? result : binary(Op::Gt, value, 0);
}

Expr drawMask(Builder& b, const Shape& shape) {
  if (shape.empty()) return drawCondition(b);
  return b.uniformIf(true, [&] {
    const auto rank = static_cast<int>(shape.size());
    const auto axis = static_cast<int>(b.random().between(0, rank - 1));
    Expr subject = onAxis(ir::arange(shape[axis]), axis, rank);
    if (b.random().coin())
      subject = operand(b, Type::value(drawNumeric(b), shape));
    else if (b.random().coin())
      subject = growByConstants(b, subject);
    const Expr mask = test(b, subject);
    return b.admits(mask) ? mask : drawCondition(b);
  });
}

Expr drawCondition(Builder& b) {
  Expr first = simpleCondition(b);
  if (b.random().mostly()) return first;
  const Op op = b.random().pick({Op::LogicalAnd, Op::LogicalAnd, Op::LogicalOr, Op::Not});
  const Expr combined = op == Op::Not ? unary(op, first) : binary(op, first, simpleCondition(b));
  return b.admits(combined) ? combined : first;
}

Expr drawUniformCondition(Builder& b) {
  return b.uniformIf(true, [&] { return drawCondition(b); });
}

Expr relatedCondition(Builder& b, const Expr& condition) {
  Expr related = test(b, subjectOf(b, condition));
  if (b.random().mostly()) return related;
  return binary(b.random().pick({Op::LogicalAnd, Op::LogicalOr}),
                b.random().coin() ? condition : simpleCondition(b), related);
}

Expr threadFromInput(Builder& b) {
  const Type type = Type::global(I32, {b.kernel().threads}, launch::Access::In);
  const Expr ids = addBuffer(b, denseBuffer(b, type, {ir::Initializer::Kind::Iota}));
  return ir::read(ir::index(ids, {ir::leaf(Op::Thread)}));
}

}  // namespace tilefuzz::generator
