#include "ptx/type.h"

#include <array>
#include <utility>

namespace tilefuzz::ptx {
namespace {

struct TypeRow {
  std::string_view name;
  int bits;
};

// clang-format off
constexpr auto kTypes = std::to_array<TypeRow>({
    {"pred", 1},
    {"b1", 1}, {"b8", 8}, {"b16", 16}, {"b32", 32}, {"b64", 64}, {"b128", 128},
    {"u4", 4}, {"u8", 8}, {"u16", 16}, {"u32", 32}, {"u64", 64}, {"u16x2", 32},
    {"s4", 4}, {"s8", 8}, {"s16", 16}, {"s32", 32}, {"s64", 64}, {"s16x2", 32},
    {"f16", 16}, {"bf16", 16}, {"tf32", 32}, {"f32", 32}, {"f64", 64}, {"e4m3", 8}, {"e5m2", 8},
    {"f16x2", 32}, {"bf16x2", 32}, {"e4m3x2", 16}, {"e5m2x2", 16},
    {"texref", 64}, {"samplerref", 64}, {"surfref", 64}});
// clang-format on
static_assert(kTypes.size() == std::to_underlying(Type::SurfRef) + 1);

constexpr auto kSpaces =
    std::to_array<std::string_view>({"reg", "param", "const", "global", "local", "shared", "tex"});

}  // namespace

int bitWidth(Type type) { return kTypes[std::to_underlying(type)].bits; }

std::string_view nameOf(Type type) { return kTypes[std::to_underlying(type)].name; }

std::string_view nameOf(Space space) { return kSpaces[std::to_underlying(space)]; }

std::optional<Type> parseType(std::string_view name) {
  for (size_t i = 0; i < kTypes.size(); ++i)
    if (kTypes[i].name == name) return static_cast<Type>(i);
  return std::nullopt;
}

std::optional<Space> parseSpace(std::string_view name) {
  for (size_t i = 0; i < kSpaces.size(); ++i)
    if (kSpaces[i] == name) return static_cast<Space>(i);
  return std::nullopt;
}

}  // namespace tilefuzz::ptx
