// Hints: advice to a compiler that never changes a result.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "ir/op.h"

namespace tilefuzz::ir {

// clang-format off
enum class HintKind : uint8_t {
  Stages, Unroll, Flatten, Swizzle, Pad, Vector, ColumnMajor, Uniform, Offset, Matrix
};
// clang-format on

struct Hint {
  HintKind kind;
  int64_t value = 0;

  bool operator==(const Hint&) const = default;
};

struct HintInfo {
  HintKind kind;
  std::string_view spelling;
  Op statement;      // Where source programs may use it. `Block` marks the compiler's own notes.
  int64_t maxValue;  // A value runs from 1 to this. With 0 the hint takes none.
};

inline constexpr std::array kHints = {
    HintInfo{HintKind::Stages, "stages", Op::For, 16},
    HintInfo{HintKind::Unroll, "unroll", Op::For, 1024},
    HintInfo{HintKind::Flatten, "flatten", Op::For, 0},
    HintInfo{HintKind::Swizzle, "swizzle", Op::Shared, 0},
    HintInfo{HintKind::Pad, "pad", Op::Shared, 64},
    HintInfo{HintKind::Vector, "vector", Op::Var, 16},
    HintInfo{HintKind::ColumnMajor, "column_major", Op::Var, 0},
    // All threads of a block take the same way through this branch or loop.
    HintInfo{HintKind::Uniform, "uniform", Op::Block, 0},
    // The byte at which a shared buffer starts.
    HintInfo{HintKind::Offset, "offset", Op::Block, INT64_MAX},
    // A load goes through `ldmatrix`: 1 for plain, 2 for transposed.
    HintInfo{HintKind::Matrix, "matrix", Op::Block, 2},
};

constexpr const HintInfo& infoOf(HintKind kind) { return kHints[static_cast<size_t>(kind)]; }

}  // namespace tilefuzz::ir
