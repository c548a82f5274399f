// The arithmetic of one matrix product. PTX leaves its rounding open; this is an H100's.
#pragma once

#include <cstdint>

#include "executor/sim/instructions/float_format.h"
#include "ptx/type.h"

namespace tilefuzz::executor::sim {

inline constexpr int kMmaColumns = 8;
inline constexpr int kMaxMmaRows = 16;
inline constexpr int kMaxMmaDepth = 256;

// D = A * B + C, where A is `rows` by `depth` and B is `depth` by 8.
struct MatrixProduct {
  int rows = 0;
  int depth = 0;
  ptx::Type a;
  ptx::Type b;
  ptx::Type c;
  ptx::Type d;
  Rounding rounding = Rounding::NearestEven;  // For f64.
  bool saturates = false;
  bool xorsBits = false;  // Products of single bits are exclusive ors, not ands.

  // Volta's shape, of which a warp does four at once.
  [[nodiscard]] bool isQuadPair() const { return depth == 4 && a == ptx::Type::F16; }
  [[nodiscard]] int count() const { return isQuadPair() ? 4 : 1; }
};

// Each matrix holds encodings, in row order. `sums` is C before, and D after.
void multiply(const MatrixProduct& product, const uint64_t* a, const uint64_t* b, uint64_t* sums);

}  // namespace tilefuzz::executor::sim
