// Tile statements that only copy memory, for which CUDA has instructions of their own.
#pragma once

#include <unordered_set>

#include "ir/kernel.h"
#include "targets/threads/padding.h"

namespace tilefuzz::targets::threads {

class Copies {
 public:
  explicit Copies(const ir::Kernel& kernel);

  // From an `in` buffer that is not padded, to cells of shared memory that all differ.
  [[nodiscard]] bool isPrefetch(const ir::Stmt& statement) const;
  // The cells of 16 bytes, if the statement copies only such runs, and each is aligned to them
  // wherever its buffer is. Otherwise 1.
  [[nodiscard]] int64_t widthOf(const ir::Stmt& statement) const;

 private:
  [[nodiscard]] bool liesInRuns(const ir::Expr& place, int64_t width) const;

  PaddedPlaces padded_;
  std::unordered_set<ir::Variable> dense_;  // Buffers in plain row order.
};

// Whether an integer tile is among the parts of a place or target.
[[nodiscard]] bool isGather(const ir::Expr& target);

}  // namespace tilefuzz::targets::threads
