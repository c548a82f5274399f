// The rule for `stages` loops: a pipeliner moves reads of global memory across iterations.
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>

#include "oracle/storage.h"

namespace tilefuzz::oracle {

// One run of one such loop.
class StagedLoop {
 public:
  explicit StagedLoop(const Timeline& timeline) : timeline_(&timeline) {}

  // Whether the loop has the hint, and reads anything that can be written.
  [[nodiscard]] static bool needsWatching(const ir::Stmt& loop);

  void nextIteration() { ++iteration_; }
  // Fails if one iteration reads a cell that another writes.
  void check(const Storage& storage, std::span<const int64_t> cells, const Access& access);

 private:
  struct First {
    Touch touch;
    int64_t iteration = 0;
  };
  struct Cell {
    First read;
    First write;
  };

  const Timeline* timeline_;
  int64_t iteration_ = 0;
  std::unordered_map<int, std::unordered_map<int64_t, Cell>> cells_;  // By storage, then by cell.
};

}  // namespace tilefuzz::oracle
