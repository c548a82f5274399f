// The numbered barriers of a block, and `bar.warp.sync`.
#include "executor/sim/instructions/compute.h"
#include "executor/sim/instructions/instructions.h"
#include "executor/sim/instructions/plumbing.h"
#include "executor/sim/machine/grid.h"

namespace tilefuzz::executor::sim {
namespace {

constexpr int kBarrierCost = 32;

class WarpBarrier final : public Rendezvous {
  void exchange(Warp& warp, LaneMask lanes) const override {
    while (lanes != 0) {
      const LaneMask group = lanes & warp.registers[members.slot][firstLane(lanes)];
      auto view = std::make_shared<View>();
      warp.contribute(*view, group);
      warp.adopt(view, group);
      lanes &= ~group;
    }
  }
};

// A warp arrives as a whole, once all of its threads that have not exited are here.
class BlockBarrier final : public Rendezvous {
 public:
  void exchange(Warp& warp, LaneMask lanes) const override {
    const Registers& registers = warp.registers;
    for (const Operand operand : {barrier, threads, vote}) warp.rely(operand, lanes, Use::Branch);
    const int first = firstLane(lanes);
    Arrival arrival{.barrier = registers[barrier.slot][first],
                    .threads = registers[threads.slot][first],
                    .waits = waits,
                    .tallies = tallies};
    const auto misuse = [&](int lane, std::string_view how) {
      warp.grid().reporter.stop(Verdict::Hang, "bad-barrier", warp.stamp(lane), how);
    };
    for (const int lane : LanesOf(lanes))
      if (registers[barrier.slot][lane] != arrival.barrier)
        misuse(lane, "waits at another barrier than the rest of its warp");
    if (arrival.barrier >= kBarriers) misuse(first, "names a barrier above 15");
    if (arrival.threads % kLanes != 0) misuse(first, "gives a barrier a count of no whole warps");
    if (vote.bits != 0) {
      const LaneMask ayes = lanesWhere(registers[vote.slot]) & lanes;
      arrival.votes =
          static_cast<uint64_t>(std::popcount(lanes & ~ayes)) << 32 | std::popcount(ayes);
    }
    warp.block().arrive(warp, arrival);
  }

  Operand barrier;
  Operand threads;
  bool waits = true;
  Operand vote;
  Operand tallies;
};

void decodeWarpBarrier(Decoder& d) {
  d.expect("sync");
  auto operation = std::make_unique<WarpBarrier>();
  operation->members = d.stage(0, Type::B32);
  operation->form = "bar.warp";
  d.emit(std::move(operation), kBarrierCost);
}

void decodeTally(Decoder& d, Operand tallies) {
  const int reduction = d.expectOneOf({"popc", "and", "or"});
  const Operand result = d.result(0, d.type({reduction == 0 ? Type::U32 : Type::Pred}));
  laneByLane(d, Flow::Any, {result, {tallies.word(0), tallies.word(1)}},
             [reduction](uint32_t ayes, uint32_t noes) -> uint32_t {
               if (reduction == 0) return ayes;
               return reduction == 1 ? noes == 0 : ayes != 0;
             });
}

void decodeBarrier(Decoder& d) {
  if (d.is("bar") && d.accept("warp")) return decodeWarpBarrier(d);
  d.accept("cta");
  const bool isAligned = d.is("bar") || d.accept("aligned");
  const int action = d.expectOneOf({"sync", "arrive", "red"});
  if (d.accept("cluster")) d.unsupported();
  const bool reduces = action == 2;
  const size_t first = reduces ? 1 : 0;
  const bool hasCount = action == 1 || d.operandCount() > first + (reduces ? 2 : 1);

  auto operation = std::make_unique<BlockBarrier>();
  operation->members = d.constant(kAllLanes);
  operation->waits = action != 1;
  if (!isAligned) operation->form = action == 0 ? "barrier" : d.instruction().mnemonic();
  operation->barrier = d.temporary(32);
  operation->threads = d.temporary(32);
  if (reduces) {
    operation->tallies = d.temporary(64);
    operation->vote = d.stage(d.operandCount() - 1, Type::Pred);
  }
  copy(d, operation->barrier, d.source(first, Type::U32));
  copy(d, operation->threads, hasCount ? d.source(first + 1, Type::U32) : d.constant(0));
  const Operand tallies = operation->tallies;
  d.emit(std::move(operation), kBarrierCost);
  if (reduces) decodeTally(d, tallies);
}

}  // namespace

std::span<const Opcode> barrierOpcodes() {
  static constexpr auto kOpcodes =
      std::to_array<Opcode>({{"bar", decodeBarrier}, {"barrier", decodeBarrier}});
  return kOpcodes;
}

}  // namespace tilefuzz::executor::sim
