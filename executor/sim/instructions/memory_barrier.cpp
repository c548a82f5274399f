#include "executor/sim/instructions/memory_barrier.h"

#include "executor/sim/instructions/instructions.h"
#include "executor/sim/instructions/plumbing.h"
#include "executor/sim/instructions/transfer.h"
#include "executor/sim/machine/grid.h"
#include "executor/sim/memory/port.h"

namespace tilefuzz::executor::sim {
namespace {

constexpr uint32_t kMaxCount = (1 << 20) - 1;

enum class Action : uint8_t { Initialise, Invalidate, Arrive, Drop, Test };

struct BarrierForm {
  Action action;
  Address address;
  // A count of arrivals, or the phase to test for.
  Operand operand;
  // The state before an arrival, which is the phase below the pending count, or a test's answer.
  Operand result{kDiscard, 64};
};

class MemoryBarrierOperation final : public Operation {
 public:
  explicit MemoryBarrierOperation(const BarrierForm& form) : form_(form) {}

  void run(Warp& warp, LaneMask lanes) const override {
    const PerLane<uint64_t> addresses = evaluate(warp, lanes, form_.address);
    warp.rely(form_.operand, lanes, Use::Branch);
    Port port(warp, Intent::Update,
              form_.action == Action::Initialise ? Strength::Plain : Strength::Block);
    // Lanes that address the same barrier are served together, so that they share one view.
    while (lanes != 0) {
      const int first = firstLane(lanes);
      LaneMask alike = 0;
      for (const int lane : LanesOf(lanes))
        if (addresses[lane] == addresses[first]) alike |= laneBit(lane);
      lanes &= ~alike;
      const Place place = port.locate(first, form_.address.space, addresses[first], 8);
      if (!place.region) throw Halt();
      if (place.region->space != Space::Shared) misuse(warp, first, "is not in shared memory");
      serve(warp, port, place, alike);
    }
  }

 private:
  [[noreturn]] static void misuse(Warp& warp, int lane, std::string_view how) {
    warp.grid().reporter.stop(Verdict::IllegalAccess, "bad-mbarrier", warp.stamp(lane),
                              "uses an mbarrier that " + std::string(how));
  }

  void serve(Warp& warp, Port& port, Place place, LaneMask lanes) const {
    auto& barriers = warp.block().memoryBarriers;
    const uint64_t key = place.region->identity + place.word();
    const int first = firstLane(lanes);
    if (form_.action == Action::Initialise) {
      const auto count = static_cast<uint32_t>(warp.registers.bits(form_.operand, first));
      if (count == 0 || count > kMaxCount) misuse(warp, first, "expects an impossible count");
      // A plain write, so that a use which no barrier orders after it is a race.
      for (const int lane : LanesOf(lanes))
        for (const size_t word : {0, 1}) port.write(lane, place.wordsOn(word), ~0U, {count});
      barriers[key] = {.expected = count, .pending = count};
      return;
    }
    for (const int lane : LanesOf(lanes))
      if (const Doubt doubt = port.read(lane, place, ~0U).doubt)
        warp.grid().reporter.doubtfulUse(warp.stamp(lane), Use::Branch, doubt.origin);
    const auto found = barriers.find(key);
    if (found == barriers.end()) {
      if (!warp.grid().reporter.finding()) misuse(warp, first, "is not initialised");
    } else if (form_.action == Action::Invalidate) {
      barriers.erase(found);
    } else if (form_.action == Action::Test) {
      test(warp, found->second, lanes);
    } else {
      arrive(warp, found->second, lanes);
    }
  }

  void arrive(Warp& warp, MemoryBarrier& barrier, LaneMask lanes) const {
    warp.contribute(barrier.arrived, lanes);
    ++warp.grid().changes;
    for (const int lane : LanesOf(lanes)) {
      const uint64_t count = warp.registers.bits(form_.operand, lane);
      if (count > barrier.pending) misuse(warp, lane, "expects fewer arrivals");
      warp.registers.set(form_.result, lane, {uint64_t{barrier.pending} << 32 | barrier.phase});
      if (form_.action == Action::Drop) barrier.expected -= count;
      barrier.pending -= count;
      if (barrier.pending != 0) continue;
      barrier.pending = barrier.expected;
      ++barrier.phase;
      barrier.completed = barrier.arrived;
    }
  }

  // Like the hardware, it knows only the parity of a phase.
  void test(Warp& warp, const MemoryBarrier& barrier, LaneMask lanes) const {
    SharedView before;
    std::shared_ptr<View> after;
    for (const int lane : LanesOf(lanes)) {
      const bool isComplete = (warp.registers.bits(form_.operand, lane) ^ barrier.phase) % 2 == 1;
      warp.registers.set(form_.result, lane, {isComplete});
      if (!isComplete) continue;
      if (warp.views[lane] != before) {
        before = warp.views[lane];
        after = std::make_shared<View>(*before);
        after->join(barrier.completed);
      }
      warp.views[lane] = after;
    }
    warp.poll();
  }

  BarrierForm form_;
};

void emitForm(Decoder& d, const BarrierForm& form) {
  d.emit<MemoryBarrierOperation>(2 * kAccessCost, form);
}

void decodeMemoryBarrier(Decoder& d) {
  d.expect("b64");
  if (d.accept("pending_count")) {
    const auto [result, inputs] = d.wiring(Type::U32, {Type::B64});
    copy(d, result, inputs[0].word(1));
    return;
  }
  const int choice =
      d.expectOneOf({"init", "inval", "arrive", "arrive_drop", "test_wait", "try_wait"});
  BarrierForm form{.action = std::min(static_cast<Action>(choice), Action::Test)};
  const bool hasResult = form.action >= Action::Arrive;
  const size_t next = hasResult ? 2 : 1;
  form.address = d.address(next - 1, d.space());
  if (hasResult) {
    d.accept(form.action == Action::Test ? "acquire" : "release");
    d.accept("cta");
    form.result = d.result(0, form.action == Action::Test ? Type::Pred : Type::B64);
  }
  if (form.action == Action::Test) {
    form.operand = d.source(next, d.accept("parity") ? Type::U32 : Type::B64);
    if (d.instruction().has("try_wait") && d.operandCount() > 3) d.source(3, Type::U32);
  } else if (form.action == Action::Initialise) {
    form.operand = d.source(next, Type::U32);
  } else if (hasResult) {
    d.accept("noComplete");
    form.operand = d.operandCount() > next ? d.source(next, Type::U32) : d.constant(1);
  }
  emitForm(d, form);
}

}  // namespace

void emitArrivalOfCopies(Decoder& d, const Address& barrier, bool counts) {
  emitForm(d, {Action::Arrive, barrier, d.constant(counts ? 1 : 0)});
}

std::span<const Opcode> memoryBarrierOpcodes() {
  static constexpr auto kOpcodes = std::to_array<Opcode>({{"mbarrier", decodeMemoryBarrier}});
  return kOpcodes;
}

}  // namespace tilefuzz::executor::sim
