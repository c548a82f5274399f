// Triton expressions as text, with their types, and the ways to combine them that need no
// statement.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/node.h"

namespace tilefuzz::targets::triton {

using ir::Shape;

// Python's, but with one level for `&`, `|`, `^` and the shifts, whose order no reader remembers.
enum class Precedence : uint8_t { Conditional, Comparison, Bitwise, Sum, Product, Prefix, Atom };

// The tensor has each extent of `shape` rounded up to a power of two. What the extra elements hold
// is open, so whatever lets them show must mask them.
struct Value {
  std::string text;
  ElementType element = ElementType::I32;
  Shape shape;
  Precedence precedence = Precedence::Atom;
  // It may be a Python number: a literal, the counter of a `static_range`, or an argument of 1.
  // Such a number takes the type of a tensor beside it, but two of them obey Python's rules.
  bool constant = false;
  bool zeroPadded = false;  // The extra elements are known to be 0.

  [[nodiscard]] int rank() const { return static_cast<int>(shape.size()); }
};

[[nodiscard]] int64_t padded(int64_t extent);
[[nodiscard]] Shape padded(Shape shape);
[[nodiscard]] bool isFp8(ElementType element);
// Such as "tl.float32".
[[nodiscard]] std::string_view dtypeOf(ElementType element);
// Such as "[4, 128]" for the shape [4, 100].
[[nodiscard]] std::string listOf(const Shape& shape);

[[nodiscard]] Value integer(int64_t number);
[[nodiscard]] Value literal(const ir::Number& written, ElementType element);
[[nodiscard]] Value zero(ElementType element);
[[nodiscard]] Value arange(int64_t extent);
[[nodiscard]] Value call(std::string_view function, const std::vector<std::string>& arguments,
                         ElementType element, Shape shape);
// The text, in parentheses if it binds less tightly.
[[nodiscard]] std::string operand(const Value& value, Precedence least);

// A tensor for certain.
[[nodiscard]] Value typed(const Value& value);
// Fit for a place where Triton gives a Python number its default type.
[[nodiscard]] Value defaulted(const Value& value);
[[nodiscard]] Value cast(const Value& value, ElementType element);
[[nodiscard]] Value bitcast(const Value& value, ElementType element);
// Triton computes nothing in 8-bit floats, so these become f32.
[[nodiscard]] Value widened(const Value& value);
// Undoes `widened` for a value that the old type holds exactly, which may be an infinity.
[[nodiscard]] Value restored(const Value& value, ElementType element);

// One of Python's operators, which must leave at least one operand a tensor or mean the same on
// Python's numbers.
[[nodiscard]] Value infix(const Value& left, std::string_view symbol, const Value& right);
[[nodiscard]] Value where(const Value& condition, const Value& then, const Value& otherwise);
// The conjunction of those that there are.
[[nodiscard]] std::optional<Value> both(const std::optional<Value>& a,
                                        const std::optional<Value>& b);

// Gives a tile new axes of extent 1, so that its first lies on `axis` of `rank`.
[[nodiscard]] Value onAxis(const Value& value, int axis, int rank);
// A scalar stays as it is, and a tile gets new first axes.
[[nodiscard]] Value withRank(const Value& value, int rank);
// A tensor of just this shape.
[[nodiscard]] Value spread(const Value& value, const Shape& shape);
// The same elements in the same order, padding included.
[[nodiscard]] Value regrouped(const Value& value, const Shape& shape);

// True where an element is no padding; nothing if there is none.
[[nodiscard]] std::optional<Value> inside(const Shape& shape, int axis);
[[nodiscard]] std::optional<Value> inside(const Shape& shape);

}  // namespace tilefuzz::targets::triton
