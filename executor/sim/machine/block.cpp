#include "executor/sim/machine/block.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "executor/sim/machine/grid.h"

namespace tilefuzz::executor::sim {

void Block::load(Grid& grid) {
  grid_ = &grid;
  warpCount_ = alignUp(grid.launch.block.count(), kLanes) / kLanes;
  sharedCount_ = grid.program.sharedVariables.size();
  warps_.resize(std::max(warps_.size(), warpCount_));
  shared_.resize(std::max(shared_.size(), sharedCount_));
  shadows_.resize(shared_.size());
  for (Warp& warp : warps()) warp.registers.load(grid.program);
}

void Block::start(uint32_t index) {
  index_ = index;
  liveWarps_ = warpCount_;
  steps_ = 0;
  barriers_ = {};
  barrierTime_ = kNever;
  memoryBarriers.clear();
  lastStoresOfExited_.clear();
  for (size_t i = 0; i < sharedCount_; ++i) {
    const StaticVariable& variable = grid_->program.sharedVariables[i];
    Region& region = shared_[i];
    region.name = variable.name;
    region.space = Space::Shared;
    region.holdUnwritten(i == kDynamicShared ? grid_->launch.dynamicSharedBytes : variable.bytes);
    grid_->watch(region, shadows_[i]);
  }
  int64_t first = 0;
  for (Warp& warp : warps()) {
    const int64_t lanes = std::min<int64_t>(grid_->launch.block.count() - first, kLanes);
    warp.start(*this, (index << kThreadBits) + first, lowBits(static_cast<int>(lanes)));
    first += kLanes;
  }
}

Block::Status Block::run(uint64_t work) {
  const uint64_t end = grid_->work + work;
  while (liveWarps_ > 0) {
    if (steps_ > grid_->stepLimit) {
      grid_->reporter.stop(
          Verdict::Hang, "step-limit", anyThread(),
          fmt::format("is still running after its block took {} steps", grid_->stepLimit));
    }
    if (grid_->work >= end || grid_->hasSeenEnough()) return Status::Busy;
    const uint64_t stepsBefore = grid_->work + grid_->surcharge;
    const uint64_t changesBefore = grid_->changes;
    const uint64_t spinsBefore = grid_->spins;
    bool ran = false;
    for (size_t turn = 0; turn < warpCount_; ++turn)
      ran |= warps_[grid_->lastWarpFirst ? warpCount_ - 1 - turn : turn].takeTurn();
    if (!ran) reportDeadlock();
    if (liveWarps_ > 0 && grid_->changes == changesBefore && grid_->spins != spinsBefore)
      return Status::Spinning;
    steps_ += grid_->work + grid_->surcharge - stepsBefore;
  }
  return Status::Finished;
}

Stamp Block::anyThread() const {
  const auto live = std::ranges::find_if(warps_, [](const Warp& warp) { return warp.live() != 0; });
  return live->waiting().front();
}

void Block::reportDeadlock() {
  std::vector<Stamp> waiting;
  for (const Warp& warp : warps())
    for (const Stamp& stamp : warp.waiting())
      if (std::ranges::find(waiting, stamp.pc, &Stamp::pc) == waiting.end())
        waiting.push_back(stamp);
  grid_->reporter.deadlock(waiting);
}

void Block::arrive(Warp& warp, const Arrival& arrival) {
  Barrier& barrier = barriers_[arrival.barrier];
  if (barrier.arrivedWarps == 0 || barrier.threads == 0) barrier.threads = arrival.threads;
  if (arrival.threads != 0 && arrival.threads != barrier.threads) {
    grid_->reporter.stop(Verdict::Hang, "bad-barrier", warp.stamp(firstLane(warp.live())),
                         "gives a barrier another thread count than those before it gave");
  }
  ++barrier.arrivedWarps;
  barrier.votes += arrival.votes;
  warp.contribute(barrier.view, warp.live());
  if (arrival.waits) {
    barrier.waiters.emplace_back(&warp, arrival.tallies);
    warp.suspend();
  }
  releaseIfComplete(barrier);
}

void Block::releaseIfComplete(Barrier& barrier) {
  const uint32_t needed = barrier.threads == 0 ? liveWarps_ : barrier.threads / kLanes;
  if (barrier.arrivedWarps == 0 || barrier.arrivedWarps < needed) return;
  for (const auto& [warp, tallies] : barrier.waiters) checkNotBypassed(*warp, barrier.threads == 0);
  if (barrier.threads == 0 || barrier.waiters.size() == warpCount_) {
    const ThreadId first = index_ << kThreadBits;
    barrierTime_ = grid_->tick({.thread = first});
    barrier.view.seen.raise(
        {first, static_cast<ThreadId>(first + lowBits(kThreadBits)), barrierTime_});
  }
  const auto view = std::make_shared<const View>(std::exchange(barrier.view, {}));
  for (const auto& [warp, tallies] : barrier.waiters) {
    warp->adopt(view, warp->live());
    if (tallies.bits != 0) warp->registers.fill(tallies, barrier.votes, warp->live());
    warp->resume();
  }
  barrier.waiters.clear();
  barrier.arrivedWarps = 0;
  barrier.votes = 0;
}

// PTX lets a thread exit instead of arriving, as an early `return` does. A thread that first ran
// code which comes after the barrier did not return early: it went round the barrier.
void Block::checkNotBypassed(const Warp& waiter, bool wholeBlock) {
  for (const Stamp& store : lastStoresOfExited_) {
    const bool awaited = wholeBlock || store.thread - waiter.thread(0) < kLanes;
    if (awaited && grid_->canReach(waiter.site(), store.pc) &&
        !grid_->canReach(store.pc, waiter.site()))
      grid_->reporter.bypassedBarrier(waiter.stamp(firstLane(waiter.live())), store);
  }
}

void Block::noteExit(const Warp& warp, LaneMask lanes) {
  Pc noted = Warp::kNoStore;
  for (const int lane : LanesOf(lanes)) {
    if (warp.lastStores[lane] == noted || warp.lastStores[lane] == Warp::kNoStore) continue;
    noted = warp.lastStores[lane];
    lastStoresOfExited_.push_back({.thread = warp.thread(lane), .pc = noted});
  }
  if (warp.live() != 0) return;
  --liveWarps_;
  for (Barrier& barrier : barriers_) releaseIfComplete(barrier);
}

}  // namespace tilefuzz::executor::sim
