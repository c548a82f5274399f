// The types and state spaces that PTX names in declarations and in modifiers.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace tilefuzz::ptx {

// clang-format off
enum class Type : uint8_t {
  Pred,
  B1, B8, B16, B32, B64, B128,
  U4, U8, U16, U32, U64, U16x2,
  S4, S8, S16, S32, S64, S16x2,
  F16, BF16, TF32, F32, F64, E4M3, E5M2, F16x2, BF16x2, E4M3x2, E5M2x2,
  TexRef, SamplerRef, SurfRef
};
// clang-format on

constexpr bool isUntyped(Type type) { return type >= Type::B1 && type <= Type::B128; }
constexpr bool isUnsigned(Type type) { return type >= Type::U4 && type <= Type::U16x2; }
constexpr bool isSigned(Type type) { return type >= Type::S4 && type <= Type::S16x2; }
constexpr bool isInteger(Type type) { return isUnsigned(type) || isSigned(type); }
constexpr bool isFloat(Type type) { return type >= Type::F16 && type <= Type::E5M2x2; }

// Of the whole value, if it is packed.
[[nodiscard]] int bitWidth(Type type);

enum class Space : uint8_t { Reg, Param, Const, Global, Local, Shared, Tex };

// Names are spelt without the leading dot.
[[nodiscard]] std::string_view nameOf(Type type);
[[nodiscard]] std::string_view nameOf(Space space);
[[nodiscard]] std::optional<Type> parseType(std::string_view name);
[[nodiscard]] std::optional<Space> parseSpace(std::string_view name);

}  // namespace tilefuzz::ptx
