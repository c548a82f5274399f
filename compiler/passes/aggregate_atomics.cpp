// Lets one lane of a warp add for all its lanes that add the same constant to the same cell.
//
//   let t = atomic_add(c[i], 1);
//   =>   peers = the active lanes with this i; rank = how many of them come before this lane;
//        if rank == 0 { base = atomic_add(c[i], popcount(peers)); }
//        let t = the base of the first peer + rank;
//
// The results are those of the lanes adding in turn, which is one of the orders that they may take.
// Floats stay, since their sums round. So do tile statements, views, whose offsets may differ
// between lanes, and indices that are plainly each thread's own.
#include <array>

#include "compiler/analysis/editing.h"
#include "compiler/analysis/splitter.h"
#include "compiler/passes/source_passes.h"
#include "ir/build.h"

namespace tilefuzz::compiler {
namespace {

using namespace ir;

constexpr Fault kRankAmongAllLanes{
    "rank-among-all-lanes", "a lane's offset counts the earlier lanes that add to other cells too",
    "atomic add, cells that differ within a warp, use of its result"};
constexpr Fault kAggregateVaryingAddend{
    "aggregate-varying-addend", "any variable counts as an addend that is the same in all lanes",
    "contended atomic add of a variable that differs between threads"};
constexpr std::array kFaults{kRankAmongAllLanes, kAggregateVaryingAddend};

constexpr int kWarpSize = 32;

Expr u32(Integer value) { return literal(value, ElementType::U32); }

Expr popcount(const Expr& lanes) { return {Op::Popcount, {lanes}}; }

// The mask of all bits below the one that is set.
Expr bitsBelow(const Expr& bit) { return {Op::Sub, {bit, u32(1)}}; }

Expr lowestLane(const Expr& lanes) {
  const Expr lowestBit(Op::And, {lanes, Expr(Op::Sub, {u32(0), lanes})});
  return cast(popcount(bitsBelow(lowestBit)), ElementType::I32);
}

bool isCandidate(const Node& node, const Faults& faults) {
  if (!node.is(Op::AtomicAdd) || node.holdsTile() || !isInteger(node.element())) return false;
  const Expr& place = node[0];
  if (!place[0].is(Op::Ref) || place[0].variable().role() == Role::View) return false;
  if (std::ranges::any_of(place.operands(), [](const Node& part) { return part.is(Op::Thread); }))
    return false;
  if (!node[1].is(Op::Ref)) return node[1].is(Op::Literal);
  return faults.has(kAggregateVaryingAddend) || node[1].variable().role() == Role::Parameter;
}

Expr aggregate(const Expr& atomic, bool needsResult, Splitter& splitter, const Faults& faults) {
  std::vector<Node> parts = atomic[0].operands();
  for (size_t i = 1; i < parts.size(); ++i)
    if (!isAtom(parts[i])) parts[i] = splitter.bind("cell", parts[i]);

  // Even a uniform index is matched: lanes in different iterations of a loop may be active at once.
  const Expr active = splitter.bind("active", leaf(Op::ActiveLanes));
  Expr peers = active;
  for (size_t i = 1; i < parts.size(); ++i) {
    if (parts[i].is(Op::Literal)) continue;
    const Expr alike(Op::MatchLanes, {cast(parts[i], ElementType::I32), active});
    peers = splitter.bind("peers", Expr(Op::And, {peers, alike}));
  }
  const Expr lane(Op::And, {leaf(Op::Thread), i32(kWarpSize - 1)});
  const Expr earlier = bitsBelow(Expr(Op::Shl, {u32(1), lane}));
  const auto rankAmong = [&](const Expr& lanes) {
    return popcount(Expr(Op::And, {lanes, earlier}));
  };
  const auto timesAddend = [&](const Expr& lanes) {
    return Expr(Op::Mul, {cast(lanes, atomic.element()), atomic[1]});
  };

  const Expr leads(Op::Eq, {rankAmong(peers), u32(0)});
  // The leader's shift loses no peer. It hides the count from ptxas 12.8 and 13.0, which take it to
  // be the same in all lanes (crashes/ptxas-uniform-activemask.ptx).
  const Expr count = popcount(Expr(Op::Shr, {peers, lane}));
  const Expr add(Op::AtomicAdd, {atomic[0].withOperands(parts), timesAddend(count)});
  if (!needsResult) return ifElse(leads, Stmt(Op::Eval, {add}));
  const Expr base = splitter.branch({leads, {{}, add}, {{}, zeroOf(add.type())}});
  const Expr first = splitter.bind("first", Expr(Op::Shuffle, {base, lowestLane(peers), active}));
  return {Op::Add,
          {first, timesAddend(rankAmong(faults.has(kRankAmongAllLanes) ? active : peers))}};
}

Kernel aggregateAtomics(const Kernel& kernel, const Faults& faults) {
  if (!contains(kernel.body, [&](const Node& node) { return isCandidate(node, faults); }))
    return kernel;
  return kernel.withBody(
      Splitter::run(kernel.body, [&](const Node& node, Splitter& splitter) -> std::optional<Node> {
        const Node& atomic = node.is(Op::Eval) ? node[0] : node;
        if (!isCandidate(atomic, faults)) return std::nullopt;
        return aggregate(splitter.splitOperands(atomic), !node.is(Op::Eval), splitter, faults);
      }));
}

}  // namespace

const Pass kAggregateAtomics{"aggregate-atomics", aggregateAtomics, nullptr, kFaults};

}  // namespace tilefuzz::compiler
