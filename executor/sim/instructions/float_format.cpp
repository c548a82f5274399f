#include "executor/sim/instructions/float_format.h"

#include <algorithm>
#include <cfenv>
#include <utility>

#include "executor/sim/decode/decoder.h"

namespace tilefuzz::executor::sim {
namespace {

constexpr int kDoubleFraction = 52;
constexpr int kDoubleBias = 1023;
constexpr uint64_t kDoubleInfinity = uint64_t{0x7FF} << kDoubleFraction;

int exponentBitsOf(Type type) {
  switch (type) {
    case Type::E4M3: return 4;
    case Type::E5M2:
    case Type::F16: return 5;
    case Type::F64: return 11;
    default: return 8;
  }
}

// Whether to add 1 to a magnitude. `rest` is what was cut off, as a fraction of 2^64.
bool roundsUp(Rounding rounding, bool negative, uint64_t kept, uint64_t rest) {
  constexpr uint64_t kHalf = uint64_t{1} << 63;
  switch (rounding) {
    case Rounding::NearestEven: return rest > kHalf || (rest == kHalf && kept % 2 == 1);

    case Rounding::Down: return negative && rest != 0;
    case Rounding::Up: return !negative && rest != 0;
    case Rounding::Zero: break;
  }
  return false;
}

}  // namespace

Rounding acceptRounding(Decoder& d) {
  return static_cast<Rounding>(d.acceptOneOf({"rn", "rz", "rm", "rp"}).value_or(0));
}

FloatFormat::FloatFormat(Type type)
    : exponentBits(exponentBitsOf(type)),
      fractionBits(type == Type::TF32 ? 10 : bitWidth(type) - 1 - exponentBits),
      keepsPayload(type == Type::F64) {}

// e4m3 has no infinity. It spends its top exponent on numbers, but for one NaN.
uint64_t FloatFormat::largest() const {
  return exponentBits == 4 ? signBit() - 2 : (lowBits(exponentBits) << fractionBits) - 1;
}

double FloatFormat::decode(uint64_t bits) const {
  if (fractionBits == kDoubleFraction)
    return std::bit_cast<double>(
        flushesSubnormals && (bits & kDoubleInfinity) == 0 ? bits & signBit() : bits);
  const uint64_t magnitude = bits & (signBit() - 1);
  const uint64_t fraction = magnitude & lowBits(fractionBits);
  const int biased = static_cast<int>(magnitude >> fractionBits);
  double size = 0;
  if (magnitude > largest()) {
    size = std::bit_cast<double>(kDoubleInfinity | fraction << (kDoubleFraction - fractionBits));
  } else if (biased > 0 || !flushesSubnormals) {
    const uint64_t significand = fraction | (biased > 0 ? uint64_t{1} << fractionBits : 0);
    size = static_cast<int32_t>(significand) *
           powerOfTwo(std::max(biased, 1) - 1 + minExponent() - fractionBits);
  }
  return (bits & signBit()) != 0 ? -size : size;
}

uint64_t FloatFormat::encode(double value) const {
  if (clampsToUnit) value = value > 0 ? std::min(value, 1.0) : 0;
  if (clampsAtZero && value <= 0) value = 0;
  const auto bits = std::bit_cast<uint64_t>(value);
  const bool negative = std::signbit(value);
  if (std::isnan(value)) {
    if (!keepsPayload) return signBit() - 1;
    const uint64_t payload = (bits & lowBits(kDoubleFraction)) >> (kDoubleFraction - fractionBits);
    return (negative ? signBit() : 0) | (largest() + 1) | uint64_t{1} << (fractionBits - 1) |
           payload;
  }
  if (std::isinf(value)) return (negative ? signBit() : 0) | (largest() + (staysFinite ? 0 : 1));
  const int biased = static_cast<int>((bits & kDoubleInfinity) >> kDoubleFraction);
  const uint64_t hidden = biased > 0 ? uint64_t{1} << kDoubleFraction : 0;
  return encode(negative, (bits & lowBits(kDoubleFraction)) | hidden,
                std::max(biased, 1) - kDoubleBias - kDoubleFraction);
}

uint64_t FloatFormat::encode(bool negative, uint64_t significand, int exponent) const {
  const uint64_t sign = negative ? signBit() : 0;
  if (significand == 0) return sign;
  const int zeros = std::countl_zero(significand);
  const int topExponent = exponent + 63 - zeros;
  // A result that is flushed is first rounded as if exponents had no lower limit.
  const int floor = minExponent() - (flushesSubnormals ? 1 : 0);
  const int cut = 63 - fractionBits + std::max(floor - topExponent, 0);
  const __uint128_t scaled = (__uint128_t{significand << zeros} << 64) >> std::min(cut, 66);
  const auto kept = static_cast<uint64_t>(scaled >> 64);
  // The hidden bit, and a carry out of the fraction, add to the exponent.
  uint64_t magnitude = (static_cast<uint64_t>(std::max(topExponent - floor, 0)) << fractionBits) +
                       kept + roundsUp(rounding, negative, kept, static_cast<uint64_t>(scaled));
  if (flushesSubnormals) {
    const uint64_t unit = uint64_t{1} << fractionBits;
    magnitude = magnitude < 2 * unit ? 0 : magnitude - unit;
  }
  if (magnitude <= largest()) return sign | magnitude;
  const bool overflows = !staysFinite && roundsUp(rounding, negative, 0, ~uint64_t{0});
  return sign | (largest() + (overflows ? 1 : 0));
}

RoundingScope::RoundingScope(Rounding rounding) {
  constexpr std::array kModes = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  std::fesetround(kModes[std::to_underlying(rounding)]);
}

RoundingScope::~RoundingScope() { std::fesetround(FE_TONEAREST); }

double fusedF64(double a, double b, double c, Rounding rounding) {
  const RoundingScope scope(rounding);
  const volatile double factor = a;
  const volatile double result = std::fma(factor, b, c);
  return NativeF64::store(withPreferredNaN(result, a, b, c));
}

double fusedToOdd(double a, double b, double c, Rounding rounding) {
  const double product = a * b;
  const double sum = product + c;
  // Terms that cancel give -0 when rounding down.
  if (sum == 0) return rounding == Rounding::Down ? -(-product - c) : sum;
  if (!std::isfinite(sum)) return sum;
  const double virtualC = sum - product;
  const double error = (product - (sum - virtualC)) + (c - virtualC);
  const auto bits = std::bit_cast<uint64_t>(sum);
  if (error == 0 || bits % 2 == 1) return sum;
  return std::bit_cast<double>((error > 0) == (sum > 0) ? bits + 1 : bits - 1);
}

}  // namespace tilefuzz::executor::sim
