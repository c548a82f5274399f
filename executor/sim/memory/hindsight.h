// What one pass over a launch learns too late, for the next pass to know from the start.
//
// Whether a read races can depend on a write that comes after it, and by then its value may be
// anywhere. So a launch in which that may have happened runs again, in exactly the same order.
// A launch with no such write, which is nearly every right one, runs once.
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "executor/sim/memory/clock.h"
#include "executor/sim/memory/region.h"

namespace tilefuzz::executor::sim {

// A write that may be unordered with an earlier access.
struct LateWrite {
  uint64_t sequence = 0;  // Its place among all the steps of the pass.
  Stamp stamp;
  SharedView view;
  bool isStrong = false;
  uint32_t bits = 0;
  uint32_t mask = 0;
  uint64_t lastExchange = 0;  // Of the writer's whole warp.
};

class LateWrites {
 public:
  void add(Place place, LateWrite write);
  // The first few to this word, from that point of the pass on.
  [[nodiscard]] std::span<const LateWrite> from(Place place, uint64_t sequence) const;
  [[nodiscard]] size_t size() const { return size_; }

 private:
  std::unordered_map<uint64_t, std::vector<LateWrite>> byWord_;
  size_t size_ = 0;
};

// The loads and compare-and-swaps that make up retry loops:
//
//   old = *p;  do { seen = old;  old = cas(p, seen, f(seen)); } while (old != seen);
//
// The load is only a guess, which the swap checks, so it may race. To update a byte such a loop
// takes the whole word, whose other bytes may be unwritten, in use, or past the end.
class RetryLoops {
 public:
  void add(Pc pc) {
    if (contains(pc)) return;
    if (pc >= members_.size()) members_.resize(pc + 1);
    members_[pc] = true;
    ++size_;
  }
  [[nodiscard]] bool contains(Pc pc) const { return pc < members_.size() && members_[pc]; }
  [[nodiscard]] size_t size() const { return size_; }

 private:
  std::vector<bool> members_;
  size_t size_ = 0;
};

struct Hindsight {
  LateWrites lateWrites;
  RetryLoops retryLoops;
};

}  // namespace tilefuzz::executor::sim
