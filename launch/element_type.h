// The element types, and facts about their encodings. There is no arithmetic here: the
// interpreter, the constant folder and the simulator each bring their own.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tilefuzz {

// clang-format off
enum class ElementType : uint8_t {
  Bool, I8, I16, I32, I64, U8, U16, U32, U64, F16, BF16, F32, F64, F8E4M3, F8E5M2
};

inline constexpr std::array kElementTypes = {
    ElementType::Bool,
    ElementType::I8, ElementType::I16, ElementType::I32, ElementType::I64,
    ElementType::U8, ElementType::U16, ElementType::U32, ElementType::U64,
    ElementType::F16, ElementType::BF16, ElementType::F32, ElementType::F64,
    ElementType::F8E4M3, ElementType::F8E5M2};
// clang-format on

constexpr bool isSigned(ElementType type) {
  return type >= ElementType::I8 && type <= ElementType::I64;
}
constexpr bool isUnsigned(ElementType type) {
  return type >= ElementType::U8 && type <= ElementType::U64;
}
// `bool` is no integer.
constexpr bool isInteger(ElementType type) { return isSigned(type) || isUnsigned(type); }
constexpr bool isFloat(ElementType type) { return type >= ElementType::F16; }

constexpr int byteSize(ElementType type) {
  using enum ElementType;
  if (type == I64 || type == U64 || type == F64) return 8;
  if (type == I32 || type == U32 || type == F32) return 4;
  return type == I16 || type == U16 || type == F16 || type == BF16 ? 2 : 1;
}
constexpr int bitWidth(ElementType type) { return 8 * byteSize(type); }

// Holds any value of any integer type.
using Integer = __int128_t;

// The range of an integer type or of `bool`.
constexpr Integer lowest(ElementType type) {
  return isSigned(type) ? -(Integer{1} << (bitWidth(type) - 1)) : 0;
}
constexpr Integer highest(ElementType type) {
  if (type == ElementType::Bool) return 1;
  return (Integer{1} << (bitWidth(type) - (isSigned(type) ? 1 : 0))) - 1;
}

struct FloatFormat {
  int exponentBits;
  int fractionBits;  // The precision is one more.
  bool hasInfinity;  // f8e4m3 spends its top exponent on numbers, and keeps one NaN.
  double largest;
};

[[nodiscard]] FloatFormat floatFormat(ElementType type);

[[nodiscard]] std::string_view nameOf(ElementType type);
[[nodiscard]] std::optional<ElementType> parseElementType(std::string_view name);

}  // namespace tilefuzz
