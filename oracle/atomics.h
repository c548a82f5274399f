// Atomics, and what can be said of their results.
//
// The atomics on one cell that nothing orders form a pool. Whether a result is an ordinary value, a
// ticket or arbitrary depends on the whole pool, which may grow until the last block ends. So a
// first run takes every result as ordinary, which is one legal order, and takes a census. Only if
// it used a contended result does a second run follow, which knows each pool from the start.
#pragma once

#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

#include "oracle/float_sum.h"
#include "oracle/integers.h"
#include "oracle/storage.h"

namespace tilefuzz::oracle {

struct Pool {
  std::pair<int, int64_t> counter;  // The storage and the cell.
  Lane initial;
  IntegerSum integers;  // Of the added values.
  FloatSum floats;
  int32_t size = 0;
  int32_t previous = -1;    // The cell's pool that is ordered before this one.
  int32_t mergedInto = -1;  // Another block is ordered with none of them, and so joins them all.
  bool contended = false;
  bool resultUsed = false;
  bool givesTickets = true;
};

using Census = std::deque<Pool>;

class Atomics {
 public:
  // The census is null in the first run.
  Atomics(const Census* census, Steps& steps) : census_(census), steps_(steps) {}

  // Gives the old values. `operands` are those after the place, each with a lane for each cell.
  [[nodiscard]] Value apply(Storage& storage, std::span<const int64_t> cells, const Access& access,
                            const std::vector<Value>& operands, bool resultUsed);

  [[nodiscard]] bool usedContendedResult() const;
  [[nodiscard]] Census takeCensus() { return std::move(pools_); }

 private:
  // Moves `latest`, the cell's pool, on to the one that the atomic belongs to.
  Pool& join(int32_t& latest, Company company, const Storage& storage, int64_t cell);
  [[nodiscard]] Lane resultOf(int32_t pool, const Lane& old) const;

  const Census* census_;
  Steps& steps_;
  Census pools_;
};

}  // namespace tilefuzz::oracle
