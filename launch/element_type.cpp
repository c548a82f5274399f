#include "launch/element_type.h"

#include <cassert>
#include <limits>
#include <utility>

namespace tilefuzz {

FloatFormat floatFormat(ElementType type) {
  assert(isFloat(type));
  switch (type) {
    case ElementType::F16: return {5, 10, true, 65504.0};
    case ElementType::BF16: return {8, 7, true, 0x1.fep127};
    case ElementType::F32: return {8, 23, true, std::numeric_limits<float>::max()};
    case ElementType::F8E4M3: return {4, 3, false, 448.0};
    case ElementType::F8E5M2: return {5, 2, true, 57344.0};
    default: return {11, 52, true, std::numeric_limits<double>::max()};
  }
}

std::string_view nameOf(ElementType type) {
  static constexpr std::array<std::string_view, kElementTypes.size()> kNames = {
      "bool", "i8",  "i16",  "i32", "i64", "u8",     "u16",   "u32",
      "u64",  "f16", "bf16", "f32", "f64", "f8e4m3", "f8e5m2"};
  return kNames[std::to_underlying(type)];
}

std::optional<ElementType> parseElementType(std::string_view name) {
  for (const ElementType type : kElementTypes)
    if (nameOf(type) == name) return type;
  return std::nullopt;
}

}  // namespace tilefuzz
