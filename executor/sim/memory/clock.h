// Happens-before. One counter gives the time, and moves on whenever threads synchronise.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "executor/sim/program.h"

namespace tilefuzz::executor::sim {

// The block's index in the grid, above the thread's index in the block.
using ThreadId = uint32_t;
inline constexpr int kThreadBits = 10;
inline constexpr int64_t kMaxBlocks = (int64_t{1} << (32 - kThreadBits)) - 1;
constexpr uint32_t blockOf(ThreadId thread) { return thread >> kThreadBits; }

using Time = uint32_t;
inline constexpr Time kNever = 0;
// The time of an asynchronous copy until it is waited for. Nothing is ordered after it.
inline constexpr Time kInFlight = ~Time{0};

// One access by one thread.
struct Stamp {
  ThreadId thread = 0;
  Time time = kNever;
  Pc pc = 0;
};

// The threads from `first` to `last`, at a time.
struct Span {
  ThreadId first = 0;
  ThreadId last = 0;
  Time time = kNever;
};

// A vector clock: for each thread, a time before which all of its accesses are known. Threads
// synchronise in warps and blocks, so it is stored as runs, and mostly has only one.
class Clock {
 public:
  // Whether it knows of the accesses that all these threads made at that time.
  [[nodiscard]] bool covers(Span accesses) const;
  [[nodiscard]] bool includes(const Clock& other) const;
  [[nodiscard]] bool empty() const { return runs_.empty(); }
  [[nodiscard]] size_t size() const { return runs_.size(); }

  void join(const Clock& other);
  void raise(Span span);

 private:
  void coarsen();

  std::vector<Span> runs_;  // Sorted and disjoint.
};

// What a fence has made ready to pass through a flag or a lock. `toBlock` includes `toGrid`.
struct Released {
  Clock toBlock;
  Clock toGrid;
};

// What a thread knows. Threads that synchronised share one.
struct View {
  Clock seen;
  Released released;

  void join(const View& other);
};

using SharedView = std::shared_ptr<const View>;

}  // namespace tilefuzz::executor::sim
