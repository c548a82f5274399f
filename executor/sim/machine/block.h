// A block of threads: its warps, its shared memory and its barriers. One object serves many blocks
// in turn, and keeps its memory.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "executor/sim/machine/warp.h"
#include "executor/sim/memory/shadow.h"

namespace tilefuzz::executor::sim {

inline constexpr uint32_t kBarriers = 16;

// A warp's arrival at a numbered barrier.
struct Arrival {
  uint32_t barrier = 0;
  uint32_t threads = 0;  // How many complete it. 0 stands for all that have not exited.
  bool waits = true;
  // For `bar.red`: the threads whose predicate holds, and those for which it does not. Their sums
  // over the block are left in `tallies`, as its low and high word.
  uint64_t votes = 0;
  Operand tallies;
};

// The state of an `mbarrier` object, whose bytes in shared memory are opaque.
struct MemoryBarrier {
  uint32_t expected = 0;
  uint32_t pending = 0;
  uint32_t phase = 0;
  View arrived;    // In this phase and those before it.
  View completed;  // In those before it.
};

class Block {
 public:
  enum class Status : uint8_t { Finished, Spinning, Busy };

  // Before the first block of a pass.
  void load(Grid& grid);
  void start(uint32_t index);
  // Runs until it has finished, waits for another block, or has done this much work.
  Status run(uint64_t work);

  [[nodiscard]] Grid& grid() const { return *grid_; }
  [[nodiscard]] std::span<Region> shared() { return {shared_.data(), sharedCount_}; }
  [[nodiscard]] Time barrierTime() const { return barrierTime_; }

  // A thread that has not exited, and its next step.
  [[nodiscard]] Stamp anyThread() const;

  void arrive(Warp& warp, const Arrival& arrival);
  void noteExit(const Warp& warp, LaneMask lanes);

  std::unordered_map<uint64_t, MemoryBarrier> memoryBarriers;  // By region and word.

 private:
  struct Barrier {
    uint32_t threads = 0;
    uint32_t arrivedWarps = 0;
    uint64_t votes = 0;
    View view;
    std::vector<std::pair<Warp*, Operand>> waiters;
  };

  [[nodiscard]] std::span<Warp> warps() { return {warps_.data(), warpCount_}; }
  void releaseIfComplete(Barrier& barrier);
  void checkNotBypassed(const Warp& waiter, bool wholeBlock);
  [[noreturn]] void reportDeadlock();

  Grid* grid_ = nullptr;
  uint32_t index_ = 0;
  // These three only grow, so the counts say how much is in use.
  std::vector<Warp> warps_;
  std::vector<Region> shared_;
  std::vector<Shadow> shadows_;
  size_t warpCount_ = 0;
  size_t sharedCount_ = 0;

  uint32_t liveWarps_ = 0;
  uint64_t steps_ = 0;  // Those that count towards the limit.
  std::array<Barrier, kBarriers> barriers_;
  Time barrierTime_ = kNever;
  std::vector<Stamp> lastStoresOfExited_;
};

}  // namespace tilefuzz::executor::sim
