// What is known of a number without running the program, and what each operation makes of it.
//
// An operation gives no range where it might be undefined: where it might overflow, divide by zero
// or round. The ends are doubles, so those of 64-bit integers are inexact and keep a wide margin.
#pragma once

#include <cstdint>
#include <optional>

#include "ir/op.h"
#include "launch/element_type.h"

namespace tilefuzz::generator {

struct Range {
  double lo = 0;
  double hi = 0;
  // Every value is a multiple of this power of two, which is at most 1. A float that carries an
  // error bound has 0.
  double grain = 1;

  [[nodiscard]] static Range point(double value);
  [[nodiscard]] static Range whole(ElementType element);

  [[nodiscard]] bool isPoint() const { return lo == hi; }
  [[nodiscard]] bool isExact() const { return grain != 0; }
  [[nodiscard]] bool contains(double value) const { return lo <= value && value <= hi; }
  [[nodiscard]] bool contains(const Range& other) const;
  [[nodiscard]] double magnitude() const;

  bool operator==(const Range&) const = default;
};

[[nodiscard]] Range hull(const Range& a, const Range& b);
// All that a running total of up to `count` terms passes through.
[[nodiscard]] Range totals(const Range& term, int64_t count);

// Every integer of at most this magnitude is exact in the type.
[[nodiscard]] double exactLimit(ElementType element);
// Whether arithmetic in the type yields all of the range, with no overflow and no rounding.
[[nodiscard]] bool fits(const Range& range, ElementType element);

[[nodiscard]] std::optional<Range> unaryRange(ir::Op op, const Range& a, ElementType element);
// `element` is the type of the left operand.
[[nodiscard]] std::optional<Range> binaryRange(ir::Op op, const Range& a, const Range& b,
                                               ElementType element);
[[nodiscard]] std::optional<Range> castRange(const Range& a, ElementType from, ElementType to);
[[nodiscard]] std::optional<Range> bitcastRange(const Range& a, ElementType from, ElementType to);
[[nodiscard]] std::optional<Range> sumRange(const Range& term, int64_t count, ElementType element);
// `element` is the type of the operands.
[[nodiscard]] std::optional<Range> dotRange(const Range& a, const Range& b, int64_t depth,
                                            ElementType element);

}  // namespace tilefuzz::generator
