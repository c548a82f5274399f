// Scalars, with the conversions and arithmetic of C++.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "launch/element_type.h"

namespace tilefuzz::executor::pipes {

struct Number {
  ElementType type = ElementType::I32;
  uint64_t bits = 0;  // The encoding, zero-extended.
  // The line that read unwritten data on which this depends, or 0.
  int unwritten = 0;

  // An integer wraps, and a float rounds to nearest.
  [[nodiscard]] static Number ofInteger(ElementType type, Integer value);
  [[nodiscard]] static Number ofReal(ElementType type, double value);

  [[nodiscard]] Integer integer() const;
  [[nodiscard]] double real() const;
  [[nodiscard]] bool isZero() const { return real() == 0; }
};

// clang-format off
enum class Operator : uint8_t {
  Add, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr, Eq, Ne, Lt, Le, Gt, Ge, Min, Max
};
// clang-format on

// What C++ leaves undefined is refused, but for signed overflow, which wraps as on the hardware.
[[nodiscard]] Number convert(const Number& value, ElementType type);
[[nodiscard]] Number combine(Operator op, const Number& a, const Number& b);
[[nodiscard]] Number negate(const Number& value);

// The type in which C++ combines the two.
[[nodiscard]] ElementType commonType(ElementType a, ElementType b);
[[nodiscard]] std::optional<ElementType> scalarNamed(std::string_view name);
[[nodiscard]] Number parseNumber(std::string_view text);

// For a value that decides a branch or an address. If it is unwritten, that ends the run.
[[nodiscard]] int64_t decisive(const Number& value);

}  // namespace tilefuzz::executor::pipes
