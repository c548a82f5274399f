#include "compiler/analysis/ranges.h"

#include <algorithm>
#include <array>

#include "compiler/analysis/editing.h"
#include "ir/build.h"

namespace tilefuzz::compiler {

using namespace ir;

namespace {

Range wholeOf(ElementType type) { return {lowest(type), highest(type)}; }

Range below(Integer end) { return {0, end - 1}; }

Range hull(Range a, Range b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }

// Ranges that do not meet belong to code that never runs, where any answer will do.
Range meet(Range a, Range b) {
  const Range both{std::max(a.low, b.low), std::min(a.high, b.high)};
  return both.low <= both.high ? both : a;
}

Range truth(bool always, bool never) { return {always ? 1 : 0, never ? 0 : 1}; }

std::optional<Range> product(Range a, Range b) {
  std::array<Integer, 4> corners{};
  for (size_t i = 0; i < corners.size(); ++i)
    if (__builtin_mul_overflow(i < 2 ? a.low : a.high, i % 2 == 0 ? b.low : b.high, &corners[i]))
      return std::nullopt;
  return Range{std::ranges::min(corners), std::ranges::max(corners)};
}

std::optional<Range> comparison(Op op, Range a, Range b) {
  const bool apart = a.high < b.low || b.high < a.low;
  const bool same = a.low == b.high && a.high == b.low;
  switch (op) {
    case Op::Eq: return truth(same, apart);
    case Op::Ne: return truth(apart, same);
    case Op::Lt: return truth(a.high < b.low, a.low >= b.high);
    case Op::Le: return truth(a.high <= b.low, a.low > b.high);
    case Op::Gt: return comparison(Op::Lt, b, a);
    case Op::Ge: return comparison(Op::Le, b, a);
    default: return std::nullopt;
  }
}

bool mayChange(const Expr& expr) {
  return contains(expr, [](const Node& node) {
    if (isAccess(node)) return node[0].type().access != launch::Access::In;
    return node.is(Op::Ref) && !isFixed(node);
  });
}

}  // namespace

Range Ranges::of(const Expr& expr) const {
  if (isFloat(expr.element())) return wholeOf(ElementType::I64);
  if (const std::optional<Integer> value = expr.integer()) return {*value, *value};
  const Range whole = wholeOf(expr.element());
  Range range = compute(expr).value_or(whole);
  if (faults_.has(kCastKeepsRange) && expr.is(Op::Cast)) range = meet(whole, range);
  if (range.low < whole.low || range.high > whole.high) range = whole;
  for (const auto& [subject, known] : facts_)
    if (subject == expr) range = meet(range, known);
  return range;
}

std::optional<bool> Ranges::decide(const Expr& condition) const {
  const Range range = of(condition);
  return range.low == range.high ? std::optional(range.low == 1) : std::nullopt;
}

std::optional<Range> Ranges::compute(const Expr& expr) const {
  if (expr.size() != 0 && isFloat(expr[0].element())) return std::nullopt;
  switch (expr.op()) {
    case Op::Thread: return below(kernel_.threads);
    case Op::BlockX: return below(kernel_.grid.x);
    case Op::BlockY: return below(kernel_.grid.y);
    case Op::BlockZ: return below(kernel_.grid.z);
    case Op::Subblock: return below(kernel_.subblocks);
    case Op::Arange: return below(expr.shape()[0]);
    case Op::Cast:
    case Op::Index:
    case Op::Transpose:
    case Op::Reshape:
    case Op::ReduceMin:
    case Op::ReduceMax: return of(expr[0]);
    case Op::Neg: return product(of(expr[0]), {-1, -1});
    case Op::Not: {
      const Range operand = of(expr[0]);
      return truth(operand.high == 0, operand.low == 1);
    }
    case Op::Abs: {
      const Range operand = of(expr[0]);
      return Range{std::max<Integer>(operand.low, 0), std::max(operand.high, -operand.low)};
    }
    case Op::Select:
    case Op::Ternary: return hull(of(expr[1]), of(expr[2]));
    default:
      if (expr.size() != 2 || isAccess(expr)) return std::nullopt;
      return computeBinary(expr);
  }
}

std::optional<Range> Ranges::computeBinary(const Expr& expr) const {
  const Range a = of(expr[0]);
  const Range b = of(expr[1]);
  const bool bools = expr[0].element() == ElementType::Bool;
  switch (expr.op()) {
    case Op::Add: return Range{a.low + b.low, a.high + b.high};
    case Op::Sub:
      if (faults_.has(kSubtractLikeBounds) && a.low - b.low <= a.high - b.high)
        return Range{a.low - b.low, a.high - b.high};
      return Range{a.low - b.high, a.high - b.low};
    case Op::Mul: return product(a, b);
    case Op::Min: return Range{std::min(a.low, b.low), std::min(a.high, b.high)};
    case Op::Max: return Range{std::max(a.low, b.low), std::max(a.high, b.high)};
    case Op::LogicalAnd:
    case Op::And:
      if (a.low < 0 && b.low < 0) return std::nullopt;
      if (a.low < 0 || b.low < 0) return Range{0, a.low < 0 ? b.high : a.high};
      return Range{bools ? a.low & b.low : 0, std::min(a.high, b.high)};
    case Op::LogicalOr:
    case Op::Or: return bools ? std::optional(Range{a.low | b.low, a.high | b.high}) : std::nullopt;
    case Op::Shr:
      if (b.low < 0 || b.high >= bitWidth(expr.element())) return std::nullopt;
      return hull({a.low >> b.low, a.high >> b.low}, {a.low >> b.high, a.high >> b.high});
    case Op::Div:
    case Op::FloorDiv:
    case Op::Rem:
    case Op::FloorMod: return computeDivision(expr.op(), a, b);
    default: return comparison(expr.op(), a, b);
  }
}

std::optional<Range> Ranges::computeDivision(Op op, Range a, Range b) const {
  if (b.low <= 0) return std::nullopt;
  if (op == Op::FloorMod) return below(b.high);
  if (op == Op::Rem) {
    const bool negative = !faults_.has(kRemainderNeverNegative) && a.low < 0;
    return Range{negative ? 1 - b.high : 0, std::clamp<Integer>(a.high, 0, b.high - 1)};
  }
  if (op == Op::FloorDiv && a.low < 0) return std::nullopt;
  return hull({a.low / b.low, a.high / b.low}, {a.low / b.high, a.high / b.high});
}

void Ranges::bind(const Stmt& let) {
  if (!isFloat(let[0].element())) learn(ref(let.variable()), of(let[0]));
}

void Ranges::enter(const Stmt& forLoop) {
  const Expr counter = ref(forLoop.variable());
  const Range from = of(forLoop[0]);
  const Range to = of(forLoop[1]);
  if (forLoop[2].integer().value_or(1) > 0) {
    learn(counter, {from.low, to.high - 1});
    learn(Expr(Op::Lt, {counter, forLoop[1]}), {1, 1});
  } else if (faults_.has(kCountdownSkipsStart)) {
    learn(counter, {to.low, from.high - 1});
  } else {
    learn(counter, {to.low + 1, from.high});
  }
}

void Ranges::assume(const Expr& condition, bool holds) {
  if (condition.is(Op::Not)) return assume(condition[0], !holds);
  const bool conjunction = condition.is(Op::And) || condition.is(Op::LogicalAnd);
  const bool disjunction = condition.is(Op::Or) || condition.is(Op::LogicalOr);
  if (conjunction ? faults_.has(kElseDeniesBothConjuncts) || holds : disjunction && !holds) {
    assume(condition[0], holds);
    return assume(condition[1], holds);
  }
  if (condition.info().rule == Rule::Order) {
    const bool less = condition.is(Op::Lt) || condition.is(Op::Le);
    const bool strict = condition.is(Op::Lt) || condition.is(Op::Gt);
    const size_t smaller = less == holds ? 0 : 1;
    assumeAtMost(condition[smaller], condition[1 - smaller], strict == holds ? 1 : 0);
  } else if (condition.is(holds ? Op::Eq : Op::Ne)) {
    assumeAtMost(condition[0], condition[1], 0);
    assumeAtMost(condition[1], condition[0], 0);
  }
  learn(condition, truth(holds, !holds));
}

// a + gap <= b
void Ranges::assumeAtMost(const Expr& a, const Expr& b, Integer gap) {
  if (isFloat(a.element())) return;
  const Range lesser = of(a);
  const Range greater = of(b);
  learn(a, {lesser.low, greater.high - gap});
  learn(b, {lesser.low + gap, greater.high});
}

void Ranges::learn(const Expr& expr, Range range) {
  if (!expr.is(Op::Literal) && !mayChange(expr)) facts_.emplace_back(expr, range);
}

}  // namespace tilefuzz::compiler
