// Reduces along an axis in three rounds: over a thread's own registers, over the lanes of a warp by
// butterfly shuffles, and over warps through shared memory.
//
// The language makes the order of a sum free. Padding is first filled with the identity. The naive
// twin, which also serves blocks with a partial warp, copies the tile to shared memory and loops.
#include <array>
#include <limits>

#include "compiler/lowering/layout_propagation.h"
#include "compiler/lowering/layouts.h"
#include "compiler/lowering/lowering_passes.h"
#include "compiler/lowering/sequence.h"
#include "ir/build.h"

namespace tilefuzz::compiler {
namespace {

using namespace ir;

constexpr Fault kKeepsPadding{"reduce-keeps-padding",
                              "takes a sum's padding for zeros, whatever was computed in it",
                              "a sum, a ragged extent, arithmetic on the operand"};
constexpr Fault kZeroIdentity{"reduce-zero-identity", "pads a minimum or a maximum with zeros",
                              "reduce_min or reduce_max, a ragged extent, values of one sign"};
constexpr Fault kWarpOnly{"reduce-skips-other-warps",
                          "looks for other warps only on a tile's last axis",
                          "a reduction, a leading axis, several warps"};
constexpr std::array kFaults = {kKeepsPadding, kZeroIdentity, kWarpOnly};

int axisOf(const Expr& reduction) { return static_cast<int>(reduction.ints()[0]); }

Op combinerOf(const Expr& reduction) {
  return reduction.is(Op::Sum) ? Op::Add : reduction.is(Op::ReduceMin) ? Op::Min : Op::Max;
}

Expr identityOf(Op combiner, ElementType element) {
  if (combiner == Op::Add) return literal(0, element);
  if (!isFloat(element))
    return literal(combiner == Op::Min ? highest(element) : lowest(element), element);
  const FloatFormat format = floatFormat(element);
  const double top = format.hasInfinity ? std::numeric_limits<double>::infinity() : format.largest;
  return floatLiteral(combiner == Op::Min ? top : -top, element);
}

// The tile's layout once only thread bits `first` and above lie on the axis, and that axis's
// extent.
std::pair<Layout, int64_t> narrowed(Layout layout, int axis, size_t first) {
  int bits = 0;
  for (size_t i = 0; i < layout.threadBits.size(); ++i)
    if (layout.threadBits[i].axis == axis)
      layout.threadBits[i] = i < first ? CoordinateBit() : CoordinateBit{axis, bits++};
  return {layout, int64_t{1} << bits};
}

Expr reduceOwn(const Expr& tile, Op combiner, int axis) {
  const auto [layout, extent] = narrowed(tile.type().layout, axis, 0);
  return {Op::ReduceOwn, {tile}, {.ints = {axis, extent}, .combiner = combiner, .layout = layout}};
}

// Drops the axis, on which each thread holds one element.
Expr finish(const Expr& reduction, const Expr& tile) {
  return {Op::Reinterpret, {tile}, {.ints = reduction.shape(), .layout = reduction.type().layout}};
}

Expr byLoop(const Expr& reduction, int threads, Sequence& out) {
  const int axis = axisOf(reduction);
  const Expr buffer = out.stage("terms", reduction[0]);
  const Layout layout = narrowed(reduction[0].type().layout, axis, SIZE_MAX).first;
  const auto term = [&](const Expr& at) {
    return LayoutPropagation(threads).inLayout(read(indexAxis(buffer, axis, slice(at, 1))), layout);
  };
  const Expr first = term(i32(0));
  const Expr total = out.declare(var("total", first.type(), first));
  const Variable k = counter("k");
  const Expr next(combinerOf(reduction), {total, term(ref(k))}, {.layout = layout});
  out.add(forLoop(k, i32(1), i32(buffer.shape()[axis]), i32(1), assign(total, next)));
  return finish(reduction, total);
}

Expr byShuffles(const Expr& reduction, const Faults& faults, Sequence& out) {
  const int axis = axisOf(reduction);
  const Op combiner = combinerOf(reduction);
  Expr tile = reduction[0];
  if (isPadded(tile.shape()[axis]) && !(faults.has(kKeepsPadding) && combiner == Op::Add)) {
    const Expr filler = identityOf(faults.has(kZeroIdentity) ? Op::Add : combiner, tile.element());
    tile = Expr(Op::FillPadding, {tile, filler}, {.ints = {axis}, .layout = tile.type().layout});
  }
  tile = out.bind("partial", reduceOwn(tile, combiner, axis));

  const Layout layout = tile.type().layout;
  for (int lane = 0; lane < kLaneBits; ++lane) {
    const CoordinateBit bit = layout.threadBits[lane];
    if (bit.axis != axis) continue;
    const Expr other(Op::Exchange, {tile}, {.ints = {axis, bit.bit}, .layout = layout});
    tile = out.bind("partial", Expr(combiner, {tile, other}, {.layout = layout}));
  }

  const auto [byWarp, warps] = narrowed(layout, axis, kLaneBits);
  if (warps == 1 || (faults.has(kWarpOnly) && axis + 1 < tile.type().rank()))
    return finish(reduction, tile);
  Shape shape = tile.shape();
  shape[axis] = warps;
  const Expr partials(Op::Reinterpret, {tile}, {.ints = shape, .layout = byWarp});
  const Expr gathered(Op::Convert, {partials}, {.layout = narrowed(layout, axis, SIZE_MAX).first});
  return finish(reduction, reduceOwn(gathered, combiner, axis));
}

Kernel lowerReductionsNaively(const Kernel& kernel) {
  return lowerTileNodes(kernel, [&](const Node& node, Sequence& out) {
    return node.info().rule == Rule::Reduce ? byLoop(node, kernel.threads, out) : node;
  });
}

Kernel lowerReductions(const Kernel& kernel, const Faults& faults) {
  if (!hasWholeWarps(kernel.threads)) return lowerReductionsNaively(kernel);
  return lowerTileNodes(kernel, [&](const Node& node, Sequence& out) {
    return node.info().rule == Rule::Reduce ? byShuffles(node, faults, out) : node;
  });
}

}  // namespace

const Pass kLowerReductions = {"lower-reductions", lowerReductions, lowerReductionsNaively,
                               kFaults};

}  // namespace tilefuzz::compiler
