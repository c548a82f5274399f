#include "executor/sim/instructions/tensor_core.h"

#include <algorithm>
#include <cmath>

#include "executor/sim/instructions/float_format.h"
#include "executor/sim/lanes.h"

namespace tilefuzz::executor::sim {
namespace {

using ptx::Type;

// The terms of a sum are cut off this many bits below the greatest of their exponents.
constexpr int kAlignedBits = 25;
constexpr int kMaxFloatDepth = 32;
// That of a zero, which takes no part in the alignment.
constexpr int kNoExponent = -400;

// Elements with their exponents. That of a subnormal is the least normal one.
template <size_t Count>
struct Decoded {
  Decoded(Type type, const uint64_t* encodings, int count) {
    const FloatFormat format(type);
    const int shift = type == Type::TF32 ? 13 : 0;
    for (int i = 0; i < count; ++i) {
      values[i] = format.decode(encodings[i] >> shift);
      const int exponent =
          static_cast<int>(std::bit_cast<uint64_t>(values[i]) >> 52 & 0x7FF) - 1023;
      exponents[i] = values[i] == 0 ? kNoExponent : std::max(exponent, format.minExponent());
    }
  }

  std::array<double, Count> values;
  std::array<int, Count> exponents;
};

void multiplyFloats(const MatrixProduct& product, const uint64_t* aBits, const uint64_t* bBits,
                    uint64_t* sums) {
  const int depth = product.depth;
  const Decoded<kMaxMmaRows * kMaxFloatDepth> a(product.a, aBits, product.rows * depth);
  const Decoded<kMaxFloatDepth * kMmaColumns> b(product.b, bBits, depth * kMmaColumns);
  const Decoded<kMaxMmaRows * kMmaColumns> c(product.c, sums, product.rows * kMmaColumns);
  FloatFormat result(product.d);
  if (product.d == Type::F32) result.rounding = Rounding::Zero;
  for (int row = 0; row < product.rows; ++row) {
    for (int column = 0; column < kMmaColumns; ++column) {
      const int cell = row * kMmaColumns + column;
      int top = c.exponents[cell];
      double plain = c.values[cell];
      for (int k = 0; k < depth; ++k) {
        top = std::max(top, a.exponents[row * depth + k] + b.exponents[k * kMmaColumns + column]);
        plain += a.values[row * depth + k] * b.values[k * kMmaColumns + column];
      }
      if (!std::isfinite(plain)) {
        sums[cell] = result.encode(plain);
        continue;
      }
      const double scale =
          std::bit_cast<double>(static_cast<uint64_t>(1023 + kAlignedBits - top) << 52);
      auto total = static_cast<int64_t>(c.values[cell] * scale);
      for (int k = 0; k < depth; ++k) {
        total += static_cast<int64_t>(a.values[row * depth + k] *
                                      b.values[k * kMmaColumns + column] * scale);
      }
      sums[cell] = result.encode(total < 0, std::abs(total), top - kAlignedBits);
    }
  }
}

void multiplyDoubles(const MatrixProduct& product, const uint64_t* a, const uint64_t* b,
                     uint64_t* sums) {
  for (int cell = 0; cell < product.rows * kMmaColumns; ++cell) {
    auto sum = std::bit_cast<double>(sums[cell]);
    for (int k = 0; k < product.depth; ++k) {
      sum = std::fma(std::bit_cast<double>(a[cell / kMmaColumns * product.depth + k]),
                     std::bit_cast<double>(b[k * kMmaColumns + cell % kMmaColumns]), sum);
    }
    sums[cell] = std::bit_cast<uint64_t>(sum);
  }
}

void multiplyIntegers(const MatrixProduct& product, const uint64_t* a, const uint64_t* b,
                      uint64_t* sums) {
  const auto signBitOf = [](Type type) { return isSigned(type) ? 1 << (bitWidth(type) - 1) : 0; };
  const int aSign = signBitOf(product.a);
  const int bSign = signBitOf(product.b);
  for (int row = 0; row < product.rows; ++row) {
    std::array<int32_t, kMmaColumns> totals{};
    for (int k = 0; k < product.depth; ++k) {
      const int x = (static_cast<int>(a[row * product.depth + k]) ^ aSign) - aSign;
      for (int column = 0; column < kMmaColumns; ++column) {
        const int y = (static_cast<int>(b[k * kMmaColumns + column]) ^ bSign) - bSign;
        totals[column] += product.xorsBits ? x ^ y : x * y;
      }
    }
    for (int column = 0; column < kMmaColumns; ++column) {
      uint64_t& sum = sums[row * kMmaColumns + column];
      const int64_t exact = signExtend(sum, 32) + totals[column];
      sum = static_cast<uint32_t>(
          product.saturates ? std::clamp<int64_t>(exact, INT32_MIN, INT32_MAX) : exact);
    }
  }
}

}  // namespace

void multiply(const MatrixProduct& product, const uint64_t* a, const uint64_t* b, uint64_t* sums) {
  if (product.a == Type::F64)
    multiplyDoubles(product, a, b, sums);
  else if (isFloat(product.a))
    multiplyFloats(product, a, b, sums);
  else
    multiplyIntegers(product, a, b, sums);
}

}  // namespace tilefuzz::executor::sim
