#include "executor/sim/instructions/tensor_core.h"

#include <algorithm>
#include <cmath>

#include "executor/sim/lanes.h"

namespace tilefuzz::executor::sim {
namespace {

using ptx::Type;

// The terms of a sum are cut off this many bits below the greatest of their exponents.
constexpr int kAlignedBits = 25;
constexpr int kMaxFloatDepth = 16;
constexpr int kMaxCells = kMaxMmaRows * kMaxFloatDepth;
// That of a zero, which takes no part in the alignment.
constexpr int kNoExponent = -400;

template <class T>
using Row = std::array<T, kMmaColumns>;

// The elements of a matrix. Those that are not finite count as zero in `finite`.
struct Decoded {
  Decoded(Type type, const uint64_t* encodings, int count) {
    const auto load = [&](auto function) {
      for (int i = 0; i < count; ++i) values[i] = function(static_cast<uint32_t>(encodings[i]));
    };
    const uint32_t kept = type == Type::TF32 ? ~0U << 13 : ~0U;
    if (type == Type::F16)
      load([](uint32_t bits) { return NativeF16::load(bits); });
    else if (type == Type::BF16)
      load([](uint32_t bits) { return NativeBF16::load(bits); });
    else
      load([kept](uint32_t bits) { return NativeF32::load(bits & kept); });
    const int least = FloatFormat(type).minExponent();
    int specials = 0;
    for (int i = 0; i < count; ++i) {
      const int exponent = static_cast<int>(std::bit_cast<uint32_t>(values[i]) >> 23 & 0xFF) - 127;
      specials += exponent == 128 ? 1 : 0;
      finite[i] = exponent == 128 ? 0.0F : values[i];
      exponents[i] = values[i] == 0 ? kNoExponent : std::max(exponent, least);
    }
    allFinite = specials == 0;
  }

  std::array<float, kMaxCells> values;
  std::array<double, kMaxCells> finite;
  std::array<int16_t, kMaxCells> exponents;  // That of a subnormal is the least normal one.
  bool allFinite;
};

// One row of the sums, before it is rounded.
Row<double> alignedSums(const Decoded& a, const Decoded& b, const Decoded& c, int row, int depth) {
  Row<int16_t> tops;
  std::copy_n(&c.exponents[row * kMmaColumns], kMmaColumns, tops.begin());
  for (int k = 0; k < depth; ++k) {
    for (int j = 0; j < kMmaColumns; ++j) {
      const auto exponent =
          static_cast<int16_t>(a.exponents[row * depth + k] + b.exponents[k * kMmaColumns + j]);
      tops[j] = tops[j] > exponent ? tops[j] : exponent;
    }
  }
  Row<double> scales;
  for (int j = 0; j < kMmaColumns; ++j) scales[j] = powerOfTwo(kAlignedBits - tops[j]);
  // Sixteen products, each below 4 at this scale, just fit.
  Row<int32_t> products{};
  for (int k = 0; k < depth; ++k) {
    const double factor = a.finite[row * depth + k];
    for (int j = 0; j < kMmaColumns; ++j)
      products[j] += static_cast<int32_t>(factor * b.finite[k * kMmaColumns + j] * scales[j]);
  }
  Row<double> sums;
  for (int j = 0; j < kMmaColumns; ++j) {
    const auto addend = static_cast<int32_t>(c.finite[row * kMmaColumns + j] * scales[j]);
    sums[j] = (static_cast<double>(products[j]) + addend) / scales[j];
  }
  return sums;
}

// To f32 the sum is cut off, and to f16 it is rounded.
uint64_t encodeSum(const FloatFormat& format, double sum) {
  const double size = std::fabs(sum);
  if (format.rounding != Rounding::Zero || !(size == 0 || (size >= 0x1p-126 && size < 0x1p128)))
    return format.encode(sum);
  const auto cut = std::bit_cast<double>(std::bit_cast<uint64_t>(sum) & ~lowBits(52 - 23));
  return std::bit_cast<uint32_t>(static_cast<float>(cut));
}

void multiplyFloats(const MatrixProduct& product, const uint64_t* aBits, const uint64_t* bBits,
                    uint64_t* sums) {
  const int depth = product.depth;
  const Decoded a(product.a, aBits, product.rows * depth);
  const Decoded b(product.b, bBits, depth * kMmaColumns);
  const Decoded c(product.c, sums, product.rows * kMmaColumns);
  FloatFormat format(product.d);
  if (product.d == Type::F32) format.rounding = Rounding::Zero;
  for (int row = 0; row < product.rows; ++row) {
    Row<double> totals = alignedSums(a, b, c, row, depth);
    for (int j = 0; j < kMmaColumns && !(a.allFinite && b.allFinite && c.allFinite); ++j) {
      double plain = c.values[row * kMmaColumns + j];
      for (int k = 0; k < depth; ++k)
        plain += double{a.values[row * depth + k]} * b.values[k * kMmaColumns + j];
      if (!std::isfinite(plain)) totals[j] = plain;
    }
    for (int j = 0; j < kMmaColumns; ++j)
      sums[row * kMmaColumns + j] = encodeSum(format, totals[j]);
  }
}

// ptxas widens 8-bit floats, and does two products of f16.
void multiplyEightBitFloats(const MatrixProduct& product, const uint64_t* a, const uint64_t* b,
                            uint64_t* sums) {
  const MatrixProduct half{product.rows, kMaxFloatDepth, Type::F16,
                           Type::F16,    product.d,      product.d};
  const auto widen = [](Type type, uint64_t bits) {
    return FloatFormat(Type::F16).encode(FloatFormat(type).decode(bits));
  };
  std::array<uint64_t, kMaxCells> aHalf;
  std::array<uint64_t, kMaxCells> bHalf;
  std::array<uint64_t, kMaxCells> partial{};
  for (const int pair : {0, 1}) {
    for (int k = 0; k < half.depth; ++k) {
      const int from = k / 2 * 4 + 2 * pair + k % 2;
      for (int row = 0; row < product.rows; ++row)
        aHalf[row * half.depth + k] = widen(product.a, a[row * product.depth + from]);
      for (int j = 0; j < kMmaColumns; ++j)
        bHalf[k * kMmaColumns + j] = widen(product.b, b[from * kMmaColumns + j]);
    }
    multiplyFloats(half, aHalf.data(), bHalf.data(), partial.data());
  }
  const FloatFormat format(product.d);
  for (int cell = 0; cell < product.rows * kMmaColumns; ++cell)
    sums[cell] =
        format.encode(FloatFormat(product.c).decode(sums[cell]) + format.decode(partial[cell]));
}

// Since Ampere this shape has no tensor core, and ptxas works it out in f32.
void multiplyQuadPair(const MatrixProduct& product, const uint64_t* a, const uint64_t* b,
                      uint64_t* sums) {
  for (int cell = 0; cell < product.rows * kMmaColumns; ++cell) {
    float sum = 0;
    for (int k = 0; k < product.depth; ++k) {
      sum = std::fma(NativeF16::load(a[cell / kMmaColumns * product.depth + k]),
                     NativeF16::load(b[k * kMmaColumns + cell % kMmaColumns]), sum);
    }
    sum += static_cast<float>(FloatFormat(product.c).decode(sums[cell]));
    sums[cell] = FloatFormat(product.d).encode(sum);
  }
}

void multiplyDoubles(const MatrixProduct& product, const uint64_t* a, const uint64_t* b,
                     uint64_t* sums) {
  for (int cell = 0; cell < product.rows * kMmaColumns; ++cell) {
    auto sum = std::bit_cast<double>(sums[cell]);
    for (int k = 0; k < product.depth; ++k) {
      sum = fusedF64(std::bit_cast<double>(a[cell / kMmaColumns * product.depth + k]),
                     std::bit_cast<double>(b[k * kMmaColumns + cell % kMmaColumns]), sum,
                     product.rounding);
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
  else if (product.isQuadPair())
    multiplyQuadPair(product, a, b, sums);
  else if (isFloat(product.a) && bitWidth(product.a) == 8)
    multiplyEightBitFloats(product, a, b, sums);
  else if (isFloat(product.a))
    multiplyFloats(product, a, b, sums);
  else
    multiplyIntegers(product, a, b, sums);
}

}  // namespace tilefuzz::executor::sim
