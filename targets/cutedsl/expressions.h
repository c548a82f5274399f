// Scalar expressions as Python. Each gives one of the DSL's typed numbers unless it says otherwise.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>

#include "targets/cutedsl/module.h"

namespace tilefuzz::targets::cutedsl {

// Python's, from the loosest.
// clang-format off
enum class Precedence : uint8_t {
  Ternary, Or, And, Not, Comparison, BitOr, BitXor, BitAnd, Shift, Sum, Product, Unary, Atom
};
// clang-format on

struct Text {
  std::string text;
  Precedence precedence = Precedence::Atom;

  // In parentheses if it binds less tightly than that.
  [[nodiscard]] std::string atLeast(Precedence least) const;
};

struct Operator {
  std::string_view symbol;
  Precedence precedence;

  [[nodiscard]] Text apply(const Text& left, const Text& right) const;
};

class Expressions {
 public:
  explicit Expressions(Module& module) : module_(module), style_(module.style()) {}

  Text value(const ir::Expr& expr);
  // Where it meets a typed number of its own type, a literal may be a bare Python one.
  Text operand(const ir::Expr& expr);
  // Where only its truth matters, it may be a Python bool.
  Text condition(const ir::Expr& expr);
  // An Int32 or a Python integer.
  Text coordinate(const ir::Expr& expr);
  // "a[i, j]", which has the type in which the element is stored.
  std::string cell(const ir::Expr& place);
  // "a, (i, j)", of the first cell of a place.
  std::string tensorAndCoordinates(const ir::Expr& place);
  // The pointer to the first cell of a place.
  std::string address(const ir::Expr& place);
  // The right operand of a binary op, in the type of the left.
  [[nodiscard]] static ir::Expr rightOperand(const ir::Expr& binary);
  // The operator that means what a binary op does for these operands, if Python has one.
  [[nodiscard]] std::optional<Operator> operatorOf(const ir::Expr& binary) const;

  // To be called for each `let` and `for`, before its variable is used.
  void learn(const ir::Stmt& declaration);
  [[nodiscard]] bool isNonNegative(const ir::Expr& expr) const;
  // The counter of a `range_constexpr` is a Python integer.
  void markAsPython(const ir::Variable& counter) { python_.insert(counter); }

 private:
  [[nodiscard]] bool isBare(const ir::Expr& expr) const;
  std::vector<std::string> coordinates(const ir::Expr& place);
  Text call(std::string_view function, const std::vector<ir::Expr>& arguments);
  Text typed(ElementType element, const Text& text);
  Text literal(const ir::Expr& expr);
  Text id(ir::Op op);
  Text cast(const ir::Expr& expr);
  Text binary(const ir::Expr& expr);
  Text logical(const ir::Expr& expr, bool asCondition);
  Text ternary(const ir::Expr& test, const ir::Expr& then, const ir::Expr& otherwise);
  Text branch(const ir::Expr& test, const ir::Expr& then, const ir::Expr& otherwise);
  Text maskedLoad(const ir::Expr& expr);
  Text atomic(const ir::Expr& expr);

  Module& module_;
  const Style& style_;
  std::unordered_set<ir::Variable> nonNegative_;
  std::unordered_set<ir::Variable> python_;
};

[[nodiscard]] inline bool writesMemory(const ir::Node& node) {
  return hasAny(node.effects(), ir::Effects::Write);
}

}  // namespace tilefuzz::targets::cutedsl
