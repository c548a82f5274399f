#include "targets/threads/loops.h"

#include <algorithm>
#include <bit>

#include "compiler/lowering/places.h"
#include "ir/build.h"

namespace tilefuzz::targets::threads {
namespace {

using namespace ir;

constexpr int kWarp = 32;

Expr below(const Expr& value, int64_t limit) {
  return limit == 1 ? Expr(Op::Eq, {value, i32(0)}) : Expr(Op::Lt, {value, i32(limit)});
}

bool isSum(const Expr& reduction) { return reduction.is(Op::Sum) || reduction.is(Op::Cumsum); }

Stmt accumulate(const Expr& reduction, const Expr& total, const Expr& value) {
  if (isSum(reduction)) return update(Op::Add, total, value);
  return assign(total, Expr(reduction.is(Op::ReduceMin) ? Op::Min : Op::Max, {read(total), value}));
}

Point withCoordinate(Point point, int64_t axis, const Expr& coordinate) {
  point.insert(point.begin() + axis, coordinate);
  return point;
}

Expr declarePartials(const Expr& reduction, int64_t count, Body& out) {
  return out.declare(shared("partial", Type::shared(reduction.element(), {count})));
}

}  // namespace

Stmt markedUniform(const Stmt& control) { return control.withHint({HintKind::Uniform}); }

Stmt Loops::shareOut(const Shape& shape, const Work& work) const {
  const auto workAt = [&](const Expr& position) {
    Body body;
    work(body.pointAt(position, shape), body);
    return body.block();
  };
  const Expr thread = leaf(Op::Thread);
  const int64_t count = cellCount(shape);
  if (count <= threads_) {
    const Stmt body = workAt(thread);
    return count == threads_ && body.size() == 1 ? body : ifElse(below(thread, count), body);
  }
  if (options_.split == ThreadOptions::Split::Strided) {
    const Variable position = counter("i");
    return forLoop(position, thread, i32(count), i32(threads_), workAt(ref(position)));
  }
  const int64_t each = (count + threads_ - 1) / threads_;
  const Variable item = counter("item");
  Body body;
  const Expr position =
      body.bind("i", compiler::plus(compiler::times(thread, i32(each)), ref(item)));
  body.add(each * threads_ == count ? workAt(position)
                                    : ifElse(below(position, count), workAt(position)));
  return forLoop(item, i32(0), i32(each), i32(1), body.block());
}

Stmt Loops::fill(const Expr& buffer, const Expr& tile) const {
  if (tile.info().rule == Rule::Scan) {
    Shape lines = tile.shape();
    lines.erase(lines.begin() + tile.ints()[0]);
    return shareOut(
        lines, [&](const Point& line, Body& body) { fold(tile, line, i32(0), 1, body, &buffer); });
  }
  return shareOut(buffer.shape(), [&](const Point& point, Body& body) {
    const Expr value = tile.is(Op::Dot)                   ? multiply(tile, point, body)
                       : tile.info().rule == Rule::Reduce ? fold(tile, point, i32(0), 1, body)
                                                          : elements_.valueAt(tile, point, body);
    body.add(assign(index(buffer, point), value));
  });
}

Expr Loops::fold(const Expr& reduction, const Point& others, const Expr& first, int step,
                 Body& body, const Expr* scanned) const {
  const Expr& tile = reduction[0];
  const int64_t axis = reduction.ints()[0];
  // A minimum or maximum may count an element twice.
  const Expr start = isSum(reduction)
                         ? literal(0, tile.element())
                         : elements_.valueAt(tile, withCoordinate(others, axis, i32(0)), body);
  const Expr total = body.declare(var("acc", start.type(), start));
  const Variable along = counter("k");
  const Point point = withCoordinate(others, axis, ref(along));
  Body inner;
  inner.add(accumulate(reduction, total, elements_.valueAt(tile, point, inner)));
  if (scanned != nullptr) inner.add(assign(index(*scanned, point), total));
  body.add(forLoop(along, first, i32(tile.shape()[axis]), i32(step), inner.block()));
  return total;
}

Expr Loops::multiply(const Expr& dot, const Point& point, Body& body) const {
  const ElementType type = dot.element();
  const Expr total = body.declare(var("acc", Type::value(type), literal(0, type)));
  const Variable along = counter("k");
  Body inner;
  const Expr a = cast(elements_.valueAt(dot[0], {point[0], ref(along)}, inner), type);
  const Expr b = cast(elements_.valueAt(dot[1], {ref(along), point[1]}, inner), type);
  inner.add(update(Op::Add, total, Expr(Op::Mul, {a, b})));
  body.add(forLoop(along, i32(0), i32(dot[0].shape()[1]), i32(1), inner.block()));
  return total;
}

Expr Loops::reduceToScalar(const Expr& reduction, Body& out) const {
  if (options_.warpShuffles && threads_ % kWarp == 0) return reduceByShuffles(reduction, out);
  if (options_.treeReductions) return reduceByHalving(reduction, out);
  const Expr result = index(declarePartials(reduction, 1, out), {i32(0)});
  out.add(shareOut({}, [&](const Point& /*point*/, Body& body) {
    body.add(assign(result, fold(reduction, {}, i32(0), 1, body)));
  }));
  return read(result);
}

Expr Loops::reduceByHalving(const Expr& reduction, Body& out) const {
  const int64_t count = std::min<int64_t>(threads_, reduction[0].shape()[0]);
  const Expr partials = declarePartials(reduction, count, out);
  out.add(shareOut({count}, [&](const Point& point, Body& body) {
    body.add(assign(index(partials, point), fold(reduction, {}, point[0], threads_, body)));
  }));

  const Expr thread = leaf(Op::Thread);
  const auto widest = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(count)) / 2);
  const Expr half = out.declare(var("span", Type::value(ElementType::I32), i32(widest)));
  const Expr partner(Op::Add, {thread, half});
  const Expr takesPart(Op::LogicalAnd, {Expr(Op::Lt, {thread, half}), below(partner, count)});
  const Stmt merge =
      accumulate(reduction, index(partials, {thread}), read(index(partials, {partner})));
  out.add(
      markedUniform(whileLoop(Expr(Op::Gt, {half, i32(0)}),
                              block({ifElse(takesPart, merge), update(Op::Shr, half, i32(1))}))));
  return read(index(partials, {i32(0)}));
}

Expr Loops::reduceByShuffles(const Expr& reduction, Body& out) const {
  const Expr thread = leaf(Op::Thread);
  const Expr total = fold(reduction, {}, thread, threads_, out);
  for (int lanes = kWarp / 2; lanes > 0; lanes /= 2)
    out.add(accumulate(reduction, total, Expr(Op::ShuffleXor, {total}, {.ints = {lanes}})));

  // Sums with an error bound may differ between lanes, so all take that of the first.
  const int warps = threads_ / kWarp;
  const Expr partials = declarePartials(reduction, warps, out);
  out.add(ifElse(below(Expr(Op::Rem, {thread, i32(kWarp)}), 1),
                 assign(index(partials, {Expr(Op::Div, {thread, i32(kWarp)})}), total)));
  if (warps == 1) return read(index(partials, {i32(0)}));
  return fold(reduction.withOperand(0, read(partials)), {}, i32(0), 1, out);
}

}  // namespace tilefuzz::targets::threads
