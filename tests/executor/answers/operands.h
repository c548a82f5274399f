// The operands that instruction forms are tried on: every pair of edge values, then random ones.
//
// A kind is a PTX type, `T!` for one that is never 0, or `T?` for small whole numbers, whose sums
// and products are exact in any order. Or it is one of these:
//   count   a shift count          field   a bit position or length, up to 255
//   lane    0 to 31                offset  -32 to 32
//   clamp   the bounds of a `shfl` angle   an f32 within two turns of 0
//   rare    a predicate on which whole warps often agree
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "launch/element_type.h"

namespace tilefuzz::answers {

inline constexpr int64_t kOperandSets = 2048;

// How a kind lies in memory. A packed type has several elements.
struct Storage {
  ElementType element;
  int count = 1;

  [[nodiscard]] int bits() const { return bitWidth(element) * count; }
};

[[nodiscard]] Storage storageOf(const std::string& kind);

// For each kind, its encoding in each of the sets. They depend on nothing but the arguments.
[[nodiscard]] std::vector<std::vector<uint64_t>> makeOperands(const std::vector<std::string>& kinds,
                                                              uint64_t seed);

// The encoding of a small whole number, or of a power of two within range.
[[nodiscard]] uint64_t encodeFloat(ElementType type, double value);

}  // namespace tilefuzz::answers
