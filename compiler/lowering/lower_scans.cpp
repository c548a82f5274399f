// Scans along an axis with one step for each bit of the coordinate.
//
// After step b, each element knows its prefix within its aligned group of 2^(b+1), and that group's
// total. A step fetches the total of the neighbouring group: from a register, by a shuffle, or from
// another warp through shared memory. Padding needs no care, since it only reaches elements past
// it. The naive twin, which also serves blocks with a partial warp, loops over a shared copy.
#include <array>

#include "compiler/lowering/layout_propagation.h"
#include "compiler/lowering/layouts.h"
#include "compiler/lowering/lowering_passes.h"
#include "compiler/lowering/places.h"
#include "compiler/lowering/sequence.h"
#include "ir/build.h"

namespace tilefuzz::compiler {
namespace {

using namespace ir;

constexpr Fault kRoundsStepsDown{"scan-rounds-steps-down",
                                 "takes the logarithm of the extent, rounded down, as its steps",
                                 "a scan, a ragged extent"};
constexpr Fault kForwardsPrefix{"scan-forwards-prefix",
                                "hands the next warp a running prefix instead of the total",
                                "a scan, an axis that spans warps"};
constexpr std::array kFaults = {kRoundsStepsDown, kForwardsPrefix};

Op combinerOf(const Expr& scan) { return scan.is(Op::Cumsum) ? Op::Add : Op::Max; }

Expr byLoop(const Expr& scan, const LayoutPropagation& layouts, Sequence& out) {
  const int axis = static_cast<int>(scan.ints()[0]);
  const Expr buffer = out.stage("prefixes", scan[0]);
  const Variable k = counter("k");
  const Expr current = indexAxis(buffer, axis, slice(ref(k), 1));
  const Expr previous = indexAxis(buffer, axis, slice(plus(ref(k), i32(-1)), 1));
  const Stmt step = assign(current, Expr(combinerOf(scan), {read(previous), read(current)}));
  out.add(forLoop(k, i32(1), i32(scan.shape()[axis]), i32(1), layouts.access(step)));
  return layouts.inLayout(read(buffer), scan.type().layout);
}

Expr fromOtherWarp(const Expr& tile, int axis, int bit, const LayoutPropagation& layouts,
                   Sequence& out) {
  const int64_t extent = tile.shape()[axis];
  const Expr flipped(Op::Xor, {arange(extent), i32(int64_t{1} << bit)});
  // A neighbour in the padding has no cell, and what stands in for it does not matter.
  const Expr at = isPadded(extent) ? Expr(Op::Min, {flipped, i32(extent - 1)}) : flipped;
  return layouts.inLayout(read(indexAxis(out.stage("totals", tile), axis, at)), tile.type().layout);
}

Expr byShuffles(const Expr& scan, const LayoutPropagation& layouts, const Faults& faults,
                Sequence& out) {
  const int axis = static_cast<int>(scan.ints()[0]);
  const Layout& layout = scan.type().layout;
  const int64_t extent = scan.shape()[axis];
  const int steps =
      coordinateBits(extent) - (faults.has(kRoundsStepsDown) && isPadded(extent) ? 1 : 0);
  const Op combiner = combinerOf(scan);
  Expr prefix = out.bind("prefix", scan[0]);
  Expr total = prefix;
  for (int bit = 0; bit < steps; ++bit) {
    const Expr other = out.bind(
        "other",
        threadBitOf(layout, {axis, bit}) >= kLaneBits
            ? fromOtherWarp(faults.has(kForwardsPrefix) ? prefix : total, axis, bit, layouts, out)
            : Expr(Op::Exchange, {total}, {.ints = {axis, bit}, .layout = layout}));
    const Expr place(Op::And, {coordinateTile(scan.shape(), axis), i32(int64_t{1} << bit)});
    const Expr grown(Op::Select,
                     {Expr(Op::Ne, {place, i32(0)}), Expr(combiner, {other, prefix}), prefix});
    prefix = out.bind("prefix", layouts.inLayout(grown, layout));
    if (bit + 1 < steps)
      total = out.bind("total", Expr(combiner, {total, other}, {.layout = layout}));
  }
  return prefix;
}

Kernel lowerScansNaively(const Kernel& kernel) {
  const LayoutPropagation layouts(kernel.threads);
  return lowerTileNodes(kernel, [&](const Node& node, Sequence& out) {
    return node.info().rule == Rule::Scan ? byLoop(node, layouts, out) : node;
  });
}

Kernel lowerScans(const Kernel& kernel, const Faults& faults) {
  if (!hasWholeWarps(kernel.threads)) return lowerScansNaively(kernel);
  const LayoutPropagation layouts(kernel.threads);
  return lowerTileNodes(kernel, [&](const Node& node, Sequence& out) {
    return node.info().rule == Rule::Scan ? byShuffles(node, layouts, faults, out) : node;
  });
}

}  // namespace

const Pass kLowerScans = {"lower-scans", lowerScans, lowerScansNaively, kFaults};

}  // namespace tilefuzz::compiler
