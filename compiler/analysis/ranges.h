// The least and greatest value of integer and bool expressions, given what holds at a point.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "compiler/pass.h"

namespace tilefuzz::compiler {

inline constexpr Fault kRemainderNeverNegative{
    "remainder-never-negative", "the range of `%` starts at 0 whatever the sign of the dividend",
    "remainder of a negative value, comparison or clamp"};
inline constexpr Fault kCastKeepsRange{
    "cast-keeps-range", "a cast that wraps is given the part of its operand's range that fits",
    "wrapping cast, comparison or clamp"};
inline constexpr Fault kSubtractLikeBounds{
    "subtract-like-bounds", "the range of a difference pairs low with low and high with high",
    "difference with a variable subtrahend, comparison or clamp"};
inline constexpr Fault kElseDeniesBothConjuncts{
    "else-denies-both-conjuncts", "where `a && b` fails, both are taken to be false",
    "conjunction, else side, a test there of the same value"};
inline constexpr Fault kCountdownSkipsStart{
    "countdown-skips-start", "the range of a falling counter excludes its start and not its end",
    "loop with a negative step, comparison or clamp of its counter"};

struct Range {
  Integer low;
  Integer high;
};

class Ranges {
 public:
  Ranges(const ir::Kernel& kernel, const Faults& faults) : kernel_(kernel), faults_(faults) {}

  // Of all elements. A float gets a range that says nothing.
  [[nodiscard]] Range of(const ir::Expr& expr) const;
  // The value of a bool, if it can have only one.
  [[nodiscard]] std::optional<bool> decide(const ir::Expr& condition) const;

  void bind(const ir::Stmt& let);
  void enter(const ir::Stmt& forLoop);
  void assume(const ir::Expr& condition, bool holds);

  // To drop, at the end of a scope, what was learnt inside it.
  [[nodiscard]] size_t mark() const { return facts_.size(); }
  void forgetSince(size_t mark) { facts_.resize(mark); }

 private:
  [[nodiscard]] std::optional<Range> compute(const ir::Expr& expr) const;
  [[nodiscard]] std::optional<Range> computeBinary(const ir::Expr& expr) const;
  [[nodiscard]] std::optional<Range> computeDivision(ir::Op op, Range a, Range b) const;
  void assumeAtMost(const ir::Expr& a, const ir::Expr& b, Integer gap);
  void learn(const ir::Expr& expr, Range range);

  const ir::Kernel& kernel_;
  const Faults& faults_;
  // Only of expressions whose value cannot change, so a fact holds for all of its scope.
  std::vector<std::pair<ir::Expr, Range>> facts_;
};

}  // namespace tilefuzz::compiler
