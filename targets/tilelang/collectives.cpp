#include "targets/tilelang/collectives.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "ir/build.h"
#include "targets/tilelang/products.h"
#include "targets/tilelang/tiles.h"

namespace tilefuzz::targets::tilelang {
namespace {

using namespace ir;

Op combinerOf(const Expr& value) {
  if (value.is(Op::ReduceMin)) return Op::Min;
  return value.is(Op::ReduceMax) || value.is(Op::Cummax) ? Op::Max : Op::Add;
}

// Goes along the axis for each position on the others. A scan stores every step.
void writeSerial(Writer& w, const Expr& target, const Collective& collective) {
  const Expr& value = collective.value;
  const bool scans = value.info().rule == Rule::Scan;
  const int64_t axis = value.ints()[0];
  // A scan may overwrite its operand.
  const Expr tile = scans ? stored(w, value[0], Scope::Shared) : value[0];
  const bool needsCopy = scans && !target.type().isPlace();
  const Expr result =
      needsCopy ? w.temporary("scanned", value.element(), value.shape(), Scope::Shared) : target;
  Shape others = tile.shape();
  others.erase(others.begin() + axis);

  writeParallel(w, others, [&](const Coordinates& at) {
    const auto along = [&](const Expr& position) {
      Coordinates all(at.begin(), at.begin() + std::ssize(others));
      all.insert(all.begin() + axis, position);
      return all;
    };
    const Stmt start = var("running", Type::value(value.element()), elementOf(tile, along(i32(0))));
    const Expr running = ref(start.variable());
    const auto with = [&](const Expr& other) { return Expr(combinerOf(value), {running, other}); };
    const auto keep = [&](const Expr& position) {
      return scans ? assign(elementOf(result, along(position)), running) : Stmt();
    };
    const Variable step = counter("step");
    const Stmt rest =
        forLoop(step, i32(1), i32(tile.shape()[axis]), i32(1),
                block({assign(running, with(elementOf(tile, along(ref(step))))), keep(ref(step))}));
    if (scans) return block({start, keep(i32(0)), rest});
    const Expr cell = elementOf(result, at);
    return block({start, rest, assign(cell, collective.accumulates ? with(cell) : running)});
  });
  if (needsCopy) writeTileAssignment(w, target, result);
}

// T.reduce works on a fragment. A tile that it refuses gets a longer axis, if that helps.
std::optional<Shape> reducedShape(const Writer& w, const Expr& value) {
  Shape shape = value[0].shape();
  int64_t& extent = shape[value.ints()[0]];
  // Later releases refuse to combine a number of threads that is no power of two.
  const auto spread = static_cast<uint64_t>(std::min<int64_t>(extent, w.kernel.threads));
  if (w.fitsFragment(shape) && (!w.settings.since(13) || std::has_single_bit(spread))) return shape;
  extent = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(extent)));
  return w.fitsFragment(shape) ? std::optional(shape) : std::nullopt;
}

Variable operandOf(Writer& w, const Expr& reduction, const Shape& shape) {
  const Expr& tile = reduction[0];
  if (shape == tile.shape()) {
    const std::optional<Region> region = regionOf(w, tile);
    const bool isReady =
        region && region->isWhole && region->scope != Scope::Global && region->shape() == shape;
    return isReady ? region->buffer : stored(w, tile, Scope::Fragment).variable();
  }
  const Expr padded = w.temporary("padded", tile.element(), shape, Scope::Fragment);
  writeParallel(w, shape, [&](const Coordinates& at) {
    const int64_t axis = reduction.ints()[0];
    Coordinates first = at;
    first[axis] = i32(0);
    const Expr neutral =
        reduction.is(Op::Sum) ? literal(0, tile.element()) : elementOf(tile, first);
    const Expr inside(Op::Lt, {at[axis], i32(tile.shape()[axis])});
    return assign(elementOf(padded, at), Expr(Op::Ternary, {inside, elementOf(tile, at), neutral}));
  });
  return padded.variable();
}

void writeReduction(Writer& w, const Expr& target, const Collective& collective,
                    const Shape& shape) {
  const Expr& value = collective.value;
  const Variable source = operandOf(w, value, shape);
  w.operation(fmt::format("T.{}({}, {}, dim={}{})",
                          value.is(Op::Sum) ? "reduce_sum" : value.info().spelling,
                          w.names.of(source), w.names.of(target.variable()), value.ints()[0],
                          collective.accumulates ? ", clear=False" : ""));
}

// T.cumsum goes from shared memory to shared memory, or from a fragment to a fragment.
void writeScan(Writer& w, const Expr& target, const Expr& value) {
  const auto usable = [&](const Expr& tile) {
    std::optional<Region> region = regionOf(w, tile);
    if (region && (region->scope == Scope::Global || region->shape() != tile.shape()))
      region.reset();
    return region;
  };
  std::optional<Region> from = usable(value[0]);
  Expr result = target;
  if (!from) {
    const bool shares = w.settings.is("scans", "shared");
    result = stored(w, value[0], shares ? Scope::Shared : w.usualScope(value.shape()));
    from = usable(result);
  } else if (const std::optional<Region> to = usable(target); !to || to->scope != from->scope) {
    result = w.temporary("scanned", value.element(), value.shape(), from->scope);
  }
  const std::string source = textOf(w, *from);
  const std::string destination = textOf(w, *usable(result));
  w.operation(fmt::format("T.{}({}{}, dim={})", value.info().spelling, source,
                          source == destination ? "" : ", " + destination, value.ints()[0]));
  if (result != target) writeTileAssignment(w, target, result);
}

bool hasScan(const Writer& w, const Expr& value) {
  const auto threads = static_cast<unsigned>(w.kernel.threads);
  return w.settings.uses(feature::kScan) && threads >= 32 && std::has_single_bit(threads) &&
         value.type().rank() <= 2 && (value.is(Op::Cumsum) || w.settings.since(11));
}

}  // namespace

void writeCollective(Writer& writer, const Expr& target, const Collective& collective) {
  const Expr& value = collective.value;
  if (value.is(Op::Dot)) return writeProduct(writer, target, collective);
  if (!isFloat8(value.element())) {
    if (value.info().rule == Rule::Scan && hasScan(writer, value))
      return writeScan(writer, target, value);
    if (value.info().rule == Rule::Reduce && writer.settings.uses(feature::kReduce))
      if (const std::optional<Shape> shape = reducedShape(writer, value))
        return writeReduction(writer, target, collective, *shape);
  }
  writeSerial(writer, target, collective);
}

}  // namespace tilefuzz::targets::tilelang
