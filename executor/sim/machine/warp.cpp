#include "executor/sim/machine/warp.h"

#include <algorithm>
#include <utility>

#include "executor/sim/machine/block.h"
#include "executor/sim/machine/grid.h"
#include "executor/sim/machine/special_registers.h"

namespace tilefuzz::executor::sim {
namespace {

// The work that a path may do before others, which it may be waiting for, get to run.
constexpr uint64_t kShareOfTurn = 1 << 16;

}  // namespace

void Rendezvous::run(Warp& warp, LaneMask lanes) const { warp.meet(*this, lanes); }

void Warp::start(Block& block, ThreadId first, LaneMask lanes) {
  block_ = &block;
  grid_ = &block.grid();
  firstThread_ = first;
  live_ = lanes;
  isSuspended_ = false;
  const Program& program = grid_->program;
  const Routine& kernel = program.routines.front();
  paths_ = {{.pc = kernel.entry, .lanes = lanes}};
  polled_.clear();
  copies.clear();
  recentLoads.clear();
  lastExchange = 0;
  committedGroups.fill(0);
  lastStores.fill(kNoStore);
  views.fill(grid_->emptyView);

  registers.forget(program);
  registers.fill(kFrame, kStackAddress, kAllLanes);
  registers.fill(kCalleeFrame, kStackAddress + kernel.frameBytes, kAllLanes);
  for (const auto& [slot, valueFor] : program.specialRegisters) {
    Plane plane;
    for (int lane = 0; lane < kLanes; ++lane) plane[lane] = valueFor({grid_->launch, thread(lane)});
    registers.set(slot, plane, kAllLanes);
  }
  for (CallStack& stack : stacks) {
    stack.calls.clear();
    stack.memory.name = "the stack";
    stack.memory.space = Space::Local;
    stack.memory.isWritable = true;
    stack.memory.holdUnwritten(kernel.frameBytes + kernel.calleeSignatureBytes);
  }
}

bool Warp::takeTurn() {
  for (Path& path : paths_) path.isDeferred = false;
  turnEnd_ = grid_->work + kShareOfTurn;
  bool ran = false;
  while (!isSuspended_ && selectPath()) {
    ran = true;
    runPath();
    const bool isSpent = grid_->work >= turnEnd_;
    if (active_ != 0) addPath({.pc = next_, .lanes = active_, .isDeferred = isSpent});
    if (isSpent) turnEnd_ = grid_->work + kShareOfTurn;
  }
  return ran;
}

bool Warp::selectPath() {
  const auto rankOf = [&](const Path& path) {
    return path.waitsAt || path.isDeferred ? ~0U : grid_->program.steps[path.pc].rank;
  };
  const auto first = std::ranges::min_element(paths_, {}, rankOf);
  if (first == paths_.end() || rankOf(*first) == ~0U) return false;
  next_ = first->pc;
  active_ = first->lanes;
  paths_.erase(first);
  yieldRank_ = ~0U;
  for (const Path& path : paths_) yieldRank_ = std::min(yieldRank_, rankOf(path));
  return true;
}

void Warp::runPath() {
  const Step* const steps = grid_->program.steps.data();
  uint64_t& work = grid_->work;
  do {
    site_ = next_++;
    const Step& step = steps[site_];
    work += step.cost;
    const LaneMask lanes = step.guard.bits == 0 ? active_ : applyGuard(step);
    if (lanes != 0) step.operation->run(*this, lanes);
  } while (active_ != 0 && steps[next_].rank < yieldRank_ && work < turnEnd_);
}

// Returns the lanes that are still to run the step.
LaneMask Warp::applyGuard(const Step& step) {
  const LaneMask holds = lanesWhere(registers[step.guard.slot]);
  const LaneMask lanes = active_ & (step.guardNegated ? ~holds : holds);
  const LaneMask doubtful = registers.doubtful(step.guard) & active_;
  if (doubtful == 0) return lanes;
  const std::span<const Operand> effects = step.operation->onlyEffects();
  if (effects.empty()) {
    reportDoubt(step.guard, doubtful, Use::Branch);
    return lanes;
  }
  if (lanes != 0) step.operation->run(*this, lanes);
  for (const int lane : LanesOf(doubtful)) {
    const Doubt doubt = registers.doubt(step.guard, lane).spread();
    for (const Operand& result : effects) registers.setDoubt(result, lane, doubt);
  }
  return 0;
}

void Warp::reportDoubt(Operand operand, LaneMask lanes, Use use) {
  for (const int lane : LanesOf(lanes))
    if (const Doubt doubt = registers.doubt(operand, lane))
      grid_->reporter.doubtfulUse(stamp(lane), use, doubt.origin);
}

void Warp::addPath(Path path) {
  if (!path.waitsAt) yieldRank_ = std::min(yieldRank_, grid_->program.steps[path.pc].rank);
  const auto same = std::ranges::find_if(paths_, [&](const Path& other) {
    return other.pc == path.pc && other.waitsAt == path.waitsAt;
  });
  if (same == paths_.end()) {
    paths_.push_back(path);
  } else {
    same->lanes |= path.lanes;
    same->isDeferred |= path.isDeferred;
  }
}

void Warp::jump(LaneMask lanes, Pc target) {
  if (lanes == active_) {
    next_ = target;
    return;
  }
  active_ &= ~lanes;
  addPath({.pc = target, .lanes = lanes});
}

void Warp::exit(LaneMask lanes) {
  active_ &= ~lanes;
  live_ &= ~lanes;
  block_->noteExit(*this, lanes);
  settleRendezvous();
}

void Warp::meet(const Rendezvous& rendezvous, LaneMask lanes) {
  rely(rendezvous.members, lanes, Use::Branch);
  const Plane& members = registers[rendezvous.members.slot];
  LaneMask strangers = 0;
  LaneMask awaited = 0;
  for (int lane = 0; lane < kLanes; ++lane) {
    strangers |= kLaneBits[lane] & ~members[lane];
    awaited |= (lanes & kLaneBits[lane]) != 0 ? members[lane] : 0;
  }
  if ((strangers & lanes) != 0) {
    grid_->reporter.stop(Verdict::IllegalAccess, "bad-member-mask",
                         stamp(firstLane(strangers & lanes)), "is not in its own member mask");
  }
  if ((awaited & live_ & ~lanes) == 0) {
    rendezvous.exchange(*this, lanes);
    return;
  }
  active_ &= ~lanes;
  addPath({.pc = next_, .lanes = lanes, .waitsAt = &rendezvous});
  settleRendezvous();
}

// The lanes of `present` whose members are all present, with the same mask.
LaneMask Warp::complete(const Rendezvous& rendezvous, LaneMask present) const {
  const Plane& members = registers[rendezvous.members.slot];
  LaneMask result = 0;
  for (LaneMask rest = present; rest != 0;) {
    const LaneMask wanted = members[firstLane(rest)];
    LaneMask alike = 0;
    for (const int lane : LanesOf(rest))
      if (members[lane] == wanted) alike |= laneBit(lane);
    if ((wanted & live_ & ~alike) == 0) result |= alike;
    rest &= ~alike;
  }
  return result;
}

void Warp::settleRendezvous() {
  // Settling one moves the paths, so the search starts again.
  while (std::ranges::any_of(std::vector(paths_), [&](const Path& path) { return settle(path); })) {
  }
}

// Runs the rendezvous at which a path waits, for all lanes that are ready. Returns false if none
// is.
bool Warp::settle(const Path& first) {
  if (!first.waitsAt) return false;
  LaneMask present = 0;
  for (const Path& path : paths_) {
    const bool sameForm =
        path.waitsAt && !path.waitsAt->form.empty() && path.waitsAt->form == first.waitsAt->form;
    if (path.waitsAt == first.waitsAt || sameForm) present |= path.lanes;
  }
  const LaneMask done = complete(*first.waitsAt, present);
  if (done == 0) return false;
  site_ = first.pc - 1;
  first.waitsAt->exchange(*this, done);
  for (const Path& path : std::exchange(paths_, {})) {
    if ((path.lanes & done) != 0) addPath({.pc = path.pc, .lanes = path.lanes & done});
    if ((path.lanes & ~done) != 0)
      addPath({path.pc, path.lanes & ~done, path.waitsAt, path.isDeferred});
  }
  return true;
}

void Warp::poll() {
  if (changesAtPoll_ != grid_->changes) polled_.clear();
  changesAtPoll_ = grid_->changes;
  if (std::ranges::find(polled_, site_) == polled_.end()) {
    polled_.push_back(site_);
    return;
  }
  turnEnd_ = 0;
  ++grid_->spins;
}

void Warp::suspend() {
  isSuspended_ = true;
  yieldRank_ = 0;
}

std::vector<Stamp> Warp::waiting() const {
  if (isSuspended_) return {stamp(firstLane(live_))};
  std::vector<Stamp> result;
  result.reserve(paths_.size());
  for (const Path& path : paths_) {
    result.push_back(
        {.thread = thread(firstLane(path.lanes)), .pc = path.waitsAt ? path.pc - 1 : path.pc});
  }
  return result;
}

void Warp::joinViews(View& view, LaneMask lanes) const {
  const View* joined = nullptr;
  for (const int lane : LanesOf(lanes)) {
    if (views[lane].get() == joined) continue;
    joined = views[lane].get();
    view.join(*joined);
  }
}

void Warp::shareViews(LaneMask lanes) {
  const SharedView& first = views[firstLane(lanes)];
  bool differ = false;
  for (const int lane : LanesOf(lanes)) differ |= views[lane] != first;
  if (!differ) return;
  const auto view = std::make_shared<View>();
  joinViews(*view, lanes);
  adopt(view, lanes);
}

void Warp::contribute(View& view, LaneMask lanes) const {
  joinViews(view, lanes);
  addOwnAccesses(view.seen, lanes);
}

void Warp::addOwnAccesses(Clock& clock, LaneMask lanes) const {
  const Time time = grid_->tick(stamp(firstLane(lanes)));
  while (lanes != 0) {
    const int first = firstLane(lanes);
    const int count = std::countr_one(lanes >> first);
    clock.raise({thread(first), thread(first + count - 1), time});
    lanes &= ~lowBits(first + count);
  }
}

void Warp::adopt(const SharedView& view, LaneMask lanes) {
  for (const int lane : LanesOf(lanes)) views[lane] = view;
}

}  // namespace tilefuzz::executor::sim
