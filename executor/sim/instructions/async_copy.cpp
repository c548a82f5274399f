// `cp.async`. A copy moves its bytes at once, but they count as in flight, and so as racing with
// every access, until its thread has waited for it.
#include <algorithm>

#include "executor/sim/instructions/instructions.h"
#include "executor/sim/instructions/memory_barrier.h"
#include "executor/sim/instructions/plumbing.h"
#include "executor/sim/instructions/transfer.h"
#include "executor/sim/machine/grid.h"
#include "executor/sim/memory/port.h"

namespace tilefuzz::executor::sim {
namespace {

// Of a warp. Past this, the oldest counts as waited for.
constexpr size_t kMaxPendingCopies = 4096;

void land(Warp& warp, PendingCopy& copy, LaneMask lanes) {
  Port port(warp, Intent::Write);
  for (const int lane : LanesOf(lanes))
    for (int i = 0; i < copy.words; ++i) port.land(lane, copy.targets[lane].wordsOn(i), copy.pc);
  copy.lanes &= ~lanes;
}

struct CopyForm {
  Address target;
  Address source;
  uint32_t bytes = 0;
  Operand sourceBytes;  // The rest of the target is filled with zeros.
};

class StartCopy final : public Operation {
 public:
  explicit StartCopy(const CopyForm& form) : form_(form) {}

  void run(Warp& warp, LaneMask lanes) const override {
    warp.rely(form_.sourceBytes, lanes, Use::Branch);
    LaneMask reading = 0;
    for (const int lane : LanesOf(lanes))
      if (warp.registers.bits(form_.sourceBytes, lane) != 0) reading |= laneBit(lane);
    const PerLane<uint64_t> targets = evaluate(warp, lanes, form_.target);
    const PerLane<uint64_t> sources = evaluate(warp, reading, form_.source);
    if (warp.copies.size() == kMaxPendingCopies) {
      land(warp, warp.copies.front(), warp.copies.front().lanes);
      warp.copies.pop_front();
    }
    PendingCopy& copy =
        warp.copies.emplace_back(PendingCopy{.pc = warp.site(),
                                             .words = static_cast<int>(form_.bytes / 4),
                                             .groups = warp.committedGroups});
    Port reader(warp, Intent::Read);
    Port writer(warp, Intent::Write);
    writer.startCopies();
    for (const int lane : LanesOf(lanes)) {
      const auto size = static_cast<uint32_t>(warp.registers.bits(form_.sourceBytes, lane));
      if (size > form_.bytes) {
        warp.grid().reporter.stop(Verdict::IllegalAccess, "bad-copy-size", warp.stamp(lane),
                                  "gives a copy a source size above its own size");
      }
      const Place from = size == 0
                             ? Place()
                             : reader.locate(lane, Space::Global, sources[lane], size, form_.bytes);
      const Place to = writer.locate(lane, Space::Shared, targets[lane], form_.bytes);
      if (!to.region) continue;
      copy.lanes |= laneBit(lane);
      copy.targets[lane] = to;
      for (int i = 0; i < copy.words; ++i) {
        const int bytes = from.region ? std::clamp(static_cast<int>(size) - 4 * i, 0, 4) : 0;
        writer.write(lane, to.wordsOn(i), ~0U,
                     bytes == 0 ? Value() : reader.read(lane, from.wordsOn(i), lowBits(8 * bytes)));
      }
    }
  }

 private:
  CopyForm form_;
};

class CommitGroup final : public Operation {
  void run(Warp& warp, LaneMask lanes) const override {
    for (const int lane : LanesOf(lanes)) ++warp.committedGroups[lane];
  }
};

class WaitForCopies final : public Operation {
 public:
  // Copies that are in no group yet.
  static constexpr int64_t kAlsoUncommitted = -1;

  // So many of the latest groups may stay in flight.
  explicit WaitForCopies(int64_t latest) : latest_(latest) {}

  void run(Warp& warp, LaneMask lanes) const override {
    for (PendingCopy& copy : warp.copies) {
      LaneMask due = 0;
      for (const int lane : LanesOf(copy.lanes & lanes))
        if (warp.committedGroups[lane] - copy.groups[lane] > latest_) due |= laneBit(lane);
      if (due != 0) land(warp, copy, due);
    }
    std::erase_if(warp.copies, [](const PendingCopy& copy) { return copy.lanes == 0; });
  }

 private:
  int64_t latest_;
};

int64_t constantOperand(Decoder& d, size_t index) {
  const ptx::Operand& operand = d.operand(index);
  if (operand.kind != ptx::Operand::Kind::Integer || operand.value < 0)
    d.malformed(d.instruction().mnemonic() + " needs a constant count");
  return operand.value;
}

void decodeStartCopy(Decoder& d) {
  d.expectOneOf({"ca", "cg"});
  if (d.space() != Space::Shared || d.space() != Space::Global) d.unsupported();
  const size_t operands = acceptCacheHints(d);
  const int64_t bytes = constantOperand(d, 2);
  if (bytes != 4 && bytes != 8 && bytes != 16) d.malformed("cp.async copies 4, 8 or 16 bytes");
  CopyForm form{d.address(0, Space::Shared), d.address(1, Space::Global),
                static_cast<uint32_t>(bytes), d.constant(bytes)};
  if (operands > 3 && d.registerBits(d.operand(3)) == 1) {
    const Operand size = d.temporary(32);
    select(d, size, d.constant(0), form.sourceBytes, d.source(3, Type::Pred));
    form.sourceBytes = size;
  } else if (operands > 3) {
    form.sourceBytes = d.source(3, Type::U32);
  }
  d.emit<StartCopy>(kAccessCost * static_cast<int>(bytes), form);
}

void decodeCopy(Decoder& d) {
  d.expect("async");
  if (d.accept("bulk")) d.unsupported();
  if (d.accept("commit_group")) {
    d.emit<CommitGroup>(1);
  } else if (d.accept("wait_group")) {
    d.emit<WaitForCopies>(kAccessCost, constantOperand(d, 0));
  } else if (d.accept("wait_all")) {
    d.emit<CommitGroup>(1);
    d.emit<WaitForCopies>(kAccessCost, 0);
  } else if (d.accept("mbarrier")) {
    d.expect("arrive");
    d.expect("b64");
    d.emit<WaitForCopies>(kAccessCost, WaitForCopies::kAlsoUncommitted);
    emitArrivalOfCopies(d, d.address(0, d.space()), d.accept("noinc"));
  } else {
    decodeStartCopy(d);
  }
}

}  // namespace

std::span<const Opcode> asyncCopyOpcodes() {
  static constexpr auto kOpcodes = std::to_array<Opcode>({{"cp", decodeCopy}});
  return kOpcodes;
}

}  // namespace tilefuzz::executor::sim
