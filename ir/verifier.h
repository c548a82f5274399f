// Checks all that can be known of a source program without running it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "ir/kernel.h"

namespace tilefuzz::ir {

inline constexpr int kMaxThreads = 1024;
inline constexpr int kMaxSubblocks = 8;
inline constexpr int64_t kMaxGridX = INT32_MAX;
inline constexpr int64_t kMaxGridYZ = 65535;
inline constexpr int64_t kMaxBufferCells = int64_t{1} << 28;
inline constexpr int64_t kMaxTileCells = int64_t{1} << 20;

struct Problem {
  Location location;
  std::string message;
};

// The first problem with types, literals, scopes, hints, uniformity, parameters or the launch.
[[nodiscard]] std::optional<Problem> verify(const Kernel& kernel);

// Only types and scopes, which hold for lowered programs too.
[[nodiscard]] std::optional<Problem> verifyStructure(const Kernel& kernel);

// The innermost node that breaks its type rule.
[[nodiscard]] std::optional<Problem> findTypeProblem(const Node& node);
// Whether a rank, an extent or the number of cells is out of range.
[[nodiscard]] std::optional<std::string> findShapeProblem(const Type& type);

}  // namespace tilefuzz::ir
