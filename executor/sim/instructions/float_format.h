// Floating-point encodings and rounding, as NVIDIA's hardware does them.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

#include "ptx/type.h"

namespace tilefuzz::executor::sim {

class Decoder;

enum class Rounding : uint8_t { NearestEven, Zero, Down, Up };

// That which the instruction names, or else to nearest.
[[nodiscard]] Rounding acceptRounding(Decoder& d);

// How an instruction reads and writes values of one scalar type.
struct FloatFormat {
  explicit FloatFormat(ptx::Type type);

  // Exact. A NaN keeps its sign and payload.
  [[nodiscard]] double decode(uint64_t bits) const;

  [[nodiscard]] uint64_t encode(double value) const;
  // Of (-1)^negative * significand * 2^exponent.
  [[nodiscard]] uint64_t encode(bool negative, uint64_t significand, int exponent) const;

  [[nodiscard]] int minExponent() const { return 2 - (1 << (exponentBits - 1)); }
  [[nodiscard]] uint64_t signBit() const { return uint64_t{1} << (exponentBits + fractionBits); }
  [[nodiscard]] uint64_t largest() const;

  int exponentBits;
  int fractionBits;
  Rounding rounding = Rounding::NearestEven;
  // Whether a NaN is only made quiet, as in f64. Otherwise it becomes the canonical one.
  bool keepsPayload;
  bool flushesSubnormals = false;  // `.ftz`
  bool clampsToUnit = false;       // `.sat`
  bool clampsAtZero = false;       // `.relu`
  bool staysFinite = false;        // `.satfinite`
};

// For an exponent of a normal f64.
inline double powerOfTwo(int exponent) {
  return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52);
}

// `a * b + c` for values of f32 or narrower, with a sticky last bit, so that rounding it to their
// type in the given way rounds the exact result.
[[nodiscard]] double fusedToOdd(double a, double b, double c, Rounding rounding);

// `a * b + c` for f64.
[[nodiscard]] double fusedF64(double a, double b, double c, Rounding rounding);

// Has the processor round in a way for as long as it lives. The compiler does not know of that, so
// operands and results must pass through volatile variables.
class RoundingScope {
 public:
  explicit RoundingScope(Rounding rounding);
  ~RoundingScope();
};

// Of several NaNs in an f64 sum or product, this is the one that the hardware passes on.
inline double withPreferredNaN(double result, double a, double b, double c) {
  return std::isnan(b) ? b : std::isnan(c) ? c : std::isnan(a) ? a : result;
}

// The formats in forms that vectorise, for rounding to nearest with no other modifier. `load` gives
// a value in which one addition, multiplication or comparison can be done with no further error.
struct NativeF64 {
  using Bits = double;
  static double load(double bits) { return bits; }
  static double store(double value) {
    const uint64_t quiet = std::isnan(value) ? uint64_t{1} << 51 : 0;
    return std::bit_cast<double>(std::bit_cast<uint64_t>(value) | quiet);
  }
};

struct NativeF32 {
  using Bits = uint32_t;
  static float load(uint32_t bits) { return std::bit_cast<float>(bits); }
  static uint32_t store(float value) {
    return std::isnan(value) ? 0x7FFFFFFF : std::bit_cast<uint32_t>(value);
  }
};

struct NativeBF16 {
  using Bits = uint32_t;
  static float load(uint32_t bits) { return std::bit_cast<float>(bits << 16); }
  static uint32_t store(float value) {
    const auto bits = std::bit_cast<uint32_t>(value);
    return std::isnan(value) ? 0x7FFF : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
  }
};

struct NativeF16 {
  using Bits = uint32_t;
  static constexpr uint32_t kRebias = (127 - 15) << 23;
  // At 0.5, the last bit of an f32 is worth as much as that of a subnormal f16.
  static constexpr uint32_t kOneHalf = 0x3F000000;

  static float load(uint32_t bits) {
    const uint32_t magnitude = bits & 0x7FFF;
    const uint32_t normal = (magnitude << 13) + (magnitude >= 0x7C00 ? 2 * kRebias : kRebias);
    const auto subnormal =
        std::bit_cast<uint32_t>(std::bit_cast<float>(kOneHalf | magnitude) - 0.5F);
    return std::bit_cast<float>((magnitude < 0x400 ? subnormal : normal) | (bits & 0x8000) << 16);
  }
  static uint32_t store(float value) {
    const float size = std::fabs(value);
    const auto bits = std::bit_cast<uint32_t>(size);
    const uint32_t subnormal = std::bit_cast<uint32_t>(size + 0.5F) - kOneHalf;
    const uint32_t normal = (bits - kRebias + 0xFFF + (bits >> 13 & 1)) >> 13;
    const uint32_t finite = size < 0x1p-14F ? subnormal : normal;
    const uint32_t sign = std::bit_cast<uint32_t>(value) >> 16 & 0x8000;
    return std::isnan(value) ? 0x7FFF : sign | (size >= 65520.0F ? 0x7C00 : finite);
  }
};

// Calls `use(Native())` for f16, bf16, f32 or f64.
template <class Use>
void withNative(ptx::Type type, Use use) {
  switch (type) {
    case ptx::Type::F16: return use(NativeF16());
    case ptx::Type::BF16: return use(NativeBF16());
    case ptx::Type::F32: return use(NativeF32());
    default: return use(NativeF64());
  }
}

}  // namespace tilefuzz::executor::sim
