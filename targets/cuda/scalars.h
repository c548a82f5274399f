// Literals, casts and arithmetic in CUDA C++.
//
// The text for a value has the C++ type of its element, except that a bool or a narrow integer may
// stand promoted, as an `int` of the same value.
#pragma once

#include <string>
#include <vector>

#include "ir/node.h"
#include "targets/cuda/preamble.h"
#include "targets/cuda/style.h"

namespace tilefuzz::targets::cuda {

// An expression, and how tightly it binds: as ir::precedenceOf for an infix op.
struct Text {
  static constexpr int kTernary = 0;
  static constexpr int kPrefix = 11;
  static constexpr int kPostfix = 12;

  std::string text;
  int precedence = kPostfix;

  // In parentheses unless it binds at least so tightly.
  [[nodiscard]] std::string within(int least) const;
};

[[nodiscard]] Text called(std::string_view function, const std::vector<Text>& arguments);
[[nodiscard]] Text infix(ir::Op op, const Text& left, const Text& right);
[[nodiscard]] Text chosen(const Text& condition, const Text& then, const Text& otherwise);

class Scalars {
 public:
  Scalars(const Style& style, Preamble& preamble) : style_(style), preamble_(preamble) {}

  Text literal(const ir::Number& value, ElementType type);
  // A C cast, whatever the value is.
  Text as(ElementType type, const Text& value);
  Text cast(const Text& value, ElementType from, ElementType to);
  Text bitcast(const Text& value, ElementType from, ElementType to);
  Text unary(ir::Op op, ElementType type, const Text& value);
  // `type` is that of the left operand.
  Text binary(ir::Op op, ElementType type, const Text& left, const Text& right);
  // Whether `x op= y` means what the language does.
  [[nodiscard]] bool hasCompoundAssignment(ir::Op op, ElementType type) const;

 private:
  [[nodiscard]] bool computesInFloat(ElementType type) const;
  Text floatLiteral(double value, ElementType type);
  Text integerBinary(ir::Op op, ElementType type, const Text& left, const Text& right);
  Text floatBinary(ir::Op op, ElementType type, const Text& left, const Text& right);

  const Style& style_;
  Preamble& preamble_;
};

}  // namespace tilefuzz::targets::cuda
