// 32 threads. Those that are at the same step run it together; the others wait on paths of their
// own, which merge when they meet.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "executor/sim/machine/registers.h"
#include "executor/sim/machine/reporter.h"
#include "executor/sim/memory/clock.h"
#include "executor/sim/memory/region.h"
#include "executor/sim/program.h"

namespace tilefuzz::executor::sim {

class Block;
class Grid;

// An operation that lanes of a warp do together, once all of them have reached it.
class Rendezvous : public Operation {
 public:
  void run(Warp& warp, LaneMask lanes) const final;

  // `lanes` holds every member of each of its lanes, but for those that have exited.
  virtual void exchange(Warp& warp, LaneMask lanes) const = 0;

  Operand members;  // For each lane, the mask of the lanes that it waits for.
  // Lanes also meet at different instructions that have the same name here. Their operands must
  // then be in the same slots.
  std::string form;
};

struct CallStack {
  struct Call {
    Pc returnTo;
    const Routine* callee;
    uint32_t callerFrame;
    uint32_t callerEnd;
    std::vector<Value> saved;  // The callee's registers, if an outer call is still using them.
  };

  Region memory;
  std::vector<Call> calls;
};

// The `cp.async` of some lanes that they have not waited for.
struct PendingCopy {
  Pc pc = 0;
  LaneMask lanes = 0;
  int words = 0;
  PerLane<uint32_t> groups;
  PerLane<Place> targets;
};

// A load from which a compare-and-swap may yet take its guess.
struct RecentLoad {
  Pc pc = 0;
  LaneMask lanes = 0;
  uint32_t bytes = 0;
  Time barrierTime = kNever;
  PerLane<Place> places;
  PerLane<uint32_t> firstWords;
};

class Warp {
 public:
  static constexpr Pc kNoStore = ~Pc{0};

  // Makes it the warp of `block` whose first thread is `first`, at the start of the kernel.
  void start(Block& block, ThreadId first, LaneMask lanes);
  // Runs until every lane waits, spins, has exited or has had its share of time. Returns false if
  // none could run at all.
  bool takeTurn();

  [[nodiscard]] Grid& grid() const { return *grid_; }
  [[nodiscard]] Block& block() const { return *block_; }
  [[nodiscard]] ThreadId thread(int lane) const { return firstThread_ + lane; }
  // The step that is running.
  [[nodiscard]] Pc site() const { return site_; }
  [[nodiscard]] Stamp stamp(int lane) const { return {.thread = thread(lane), .pc = site_}; }
  [[nodiscard]] LaneMask live() const { return live_; }
  // A thread of each place at which some wait.
  [[nodiscard]] std::vector<Stamp> waiting() const;

  // Reports a doubt in an operand on which the step's effect depends.
  void rely(Operand operand, LaneMask lanes, Use use) {
    if ((registers.doubtful(operand) & lanes) != 0) reportDoubt(operand, lanes, use);
  }

  // These take lanes that are running the current step.
  void jump(LaneMask lanes, Pc target);
  void exit(LaneMask lanes);
  void meet(const Rendezvous& rendezvous, LaneMask lanes);
  // The step reads something that another thread may change. If it comes round again and nothing
  // has changed, others get to run.
  void poll();

  // All live lanes wait at a barrier of the block, and go on.
  void suspend();
  void resume() { isSuspended_ = false; }

  // Adds to `view` all that these lanes know, and all that they have done.
  void contribute(View& view, LaneMask lanes) const;
  // Adds to `clock` only the latter.
  void addOwnAccesses(Clock& clock, LaneMask lanes) const;
  void adopt(const SharedView& view, LaneMask lanes);
  // Each of these lanes learns all that the others know.
  void shareViews(LaneMask lanes);

  Registers registers;
  PerLane<SharedView> views;
  PerLane<CallStack> stacks;
  PerLane<Pc> lastStores;
  std::deque<PendingCopy> copies;
  PerLane<uint32_t> committedGroups;
  std::deque<RecentLoad> recentLoads;
  uint64_t lastExchange = 0;  // The step of the pass at which all live lanes last passed values.

 private:
  struct Path {
    Pc pc = 0;
    LaneMask lanes = 0;
    const Rendezvous* waitsAt = nullptr;  // That of the step before `pc`.
    bool isDeferred = false;              // It has had its share of this turn.
  };

  bool selectPath();
  void runPath();
  LaneMask applyGuard(const Step& step);
  void addPath(Path path);
  void reportDoubt(Operand operand, LaneMask lanes, Use use);
  [[nodiscard]] LaneMask complete(const Rendezvous& rendezvous, LaneMask present) const;
  void settleRendezvous();
  bool settle(const Path& first);
  void joinViews(View& view, LaneMask lanes) const;

  Grid* grid_ = nullptr;
  Block* block_ = nullptr;
  ThreadId firstThread_ = 0;
  LaneMask live_ = 0;
  bool isSuspended_ = false;

  // The path that is running.
  LaneMask active_ = 0;
  Pc site_ = 0;
  Pc next_ = 0;
  uint32_t yieldRank_ = 0;  // The lowest rank at which another path is ready.
  uint64_t turnEnd_ = 0;
  std::vector<Path> paths_;

  std::vector<Pc> polled_;  // Since memory last changed.
  uint64_t changesAtPoll_ = 0;
};

}  // namespace tilefuzz::executor::sim
