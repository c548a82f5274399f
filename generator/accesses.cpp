#include "generator/accesses.h"

#include <algorithm>

#include "generator/branches.h"
#include "generator/conditions.h"
#include "generator/operands.h"
#include "generator/parameters.h"
#include "generator/positions.h"

namespace tilefuzz::generator {
namespace {

using launch::Access::In;
using launch::Access::InOut;
using launch::Access::Out;

// One axis of a buffer, and the positions on it that the access takes.
struct Axis {
  Expr offset = ir::i32(0);
  int64_t extent = 1;
  int64_t size = 0;          // Of the slice. A single position has 0.
  std::optional<Expr> line;  // An integer tile that stands in for the slice.
  std::optional<Expr> runTimeExtent;

  [[nodiscard]] Expr positions() const {
    return size == 0 ? offset : plus(offset, line.value_or(ir::arange(size)));
  }
  void fold(const Coordinate& outer) {
    offset = plus(times(outer.index, extent), offset);
    extent *= outer.extent;
  }
};

class Planner {
 public:
  Planner(Builder& b, const AccessRequest& request) : b_(b), request_(request) {}

  Access plan() {
    for (const int64_t size : request_.value.shape) axes_.push_back({.extent = size, .size = size});
    if (!axes_.empty() && b_.has(request_.access == In ? Feature::Gather : Feature::Scatter) &&
        b_.chance(Odds::IndexByTile))
      indexByTiles();
    std::for_each(request_.coordinates.rbegin(), request_.coordinates.rend(),
                  [&](const Coordinate& coordinate) { add(coordinate); });
    if (axes_.empty()) axes_.emplace_back();
    if (b_.chance(Odds::Misaligned)) misalign(anyAxis());
    const bool padded =
        request_.mayReachOutside && b_.has(Feature::Padded) && b_.chance(Odds::Padded);
    std::optional<Expr> guard;
    if (request_.mayReachOutside)
      guard = cutShort(axes_[b_.random().between(0, std::ssize(axes_) - 1)]);
    else if (b_.chance(Odds::LongerRows))
      axes_.back().extent += b_.random().pick({1, 2, 3, 4, 8});
    return {subscript(declare(padded), parts()), padded ? std::nullopt : guard};
  }

 private:
  Axis& anyAxis() {
    return b_.random().coin() ? axes_.back() : axes_[b_.random().between(0, std::ssize(axes_) - 1)];
  }

  [[nodiscard]] int tileAxis(const Axis& axis) const {
    return request_.value.rank() - static_cast<int>(&axes_.back() - &axis) - 1;
  }

  void indexByTiles() {
    Axis& axis = anyAxis();
    axis.line = ir::arange(axis.size);
    if (b_.random().coin()) {
      axis.line = permute(b_, *axis.line, axis.size);
    } else if (b_.random().coin()) {
      axis.line = times(*axis.line, 2);
      axis.extent *= 2;
    }
    if (b_.random().coin())
      for (Axis& other : axes_) other.line = other.line.value_or(ir::arange(other.size));
  }

  void add(const Coordinate& coordinate) {
    if (std::ssize(axes_) == ir::kMaxRank || (!axes_.empty() && b_.chance(Odds::FoldCoordinate)))
      (b_.random().coin() ? axes_.front() : anyAxis()).fold(coordinate);
    else
      axes_.insert(axes_.begin(), {coordinate.index, coordinate.extent});
  }

  void misalign(Axis& axis) {
    const int64_t shift = b_.random().pick({1, 1, 2, 3, 4, 8});
    axis.offset = plus(axis.offset, number(b_, shift));
    // Rows that keep their alignment tempt a compiler to believe that the access does too.
    axis.extent += b_.random().coin() ? shift : 8;
  }

  std::optional<Expr> cutShort(Axis& axis) {
    const Range reach = b_.rangeOf(axis.positions());
    const auto last = static_cast<int64_t>(reach.hi);
    if (last == 0) return std::nullopt;
    const int64_t most = std::min(last, axis.size == 0 ? last / 2 + 1 : axis.size / 2 + 1);
    const int64_t cut = b_.random().pick({int64_t{1}, b_.random().between(1, most)});
    axis.extent = last + 1 - cut;
    Expr inside;
    if (b_.chance(Odds::CutAtStart)) {
      axis.offset = plus(axis.offset, -cut);
      inside = binary(Op::Ge, axis.positions(), 0);
    } else {
      if (allowsRunTimeExtent()) axis.runTimeExtent = scalarParameter(b_, axis.extent);
      inside = binary(Op::Lt, axis.positions(),
                      axis.runTimeExtent ? *axis.runTimeExtent : number(b_, axis.extent));
    }
    return axis.size == 0 ? inside : onAxis(inside, tileAxis(axis), request_.value.rank());
  }

  bool allowsRunTimeExtent() {
    return b_.has(Feature::RunTimeExtent) && b_.has(Feature::ScalarParameter) &&
           b_.chance(Odds::RunTimeExtent);
  }

  Expr declare(bool padded) {
    if (allowsRunTimeExtent()) axes_[0].runTimeExtent = scalarParameter(b_, axes_[0].extent);
    Shape extents;
    Type type = Type::global(request_.value.element, {}, request_.access);
    for (const Axis& axis : axes_) {
      extents.push_back(axis.extent);
      type.shape.push_back(axis.runTimeExtent ? ir::kRunTimeExtent : axis.extent);
    }
    ir::Parameter buffer = denseBuffer(b_, type);
    if (request_.access != Out)
      buffer.initializer = request_.contents
                               ? *request_.contents
                               : drawContents(b_.random(), type.element, ir::cellCount(extents));
    if (type.shape != extents)
      for (const Axis& axis : axes_)
        buffer.extents.push_back(axis.runTimeExtent.value_or(ir::i32(axis.extent)));
    if (b_.has(Feature::Strides) && b_.chance(Odds::Strides))
      for (const int64_t stride : drawStrides(b_.random(), extents))
        buffer.strides.push_back(b_.has(Feature::RunTimeStride) ? number(b_, stride)
                                                                : ir::i32(stride));
    if (padded) buffer.padding = smallLiteral(b_.random(), type.element);
    return addBuffer(b_, buffer);
  }

  [[nodiscard]] std::vector<Expr> parts() const {
    const bool allByTiles =
        std::ranges::count(axes_, true, [](const Axis& axis) { return axis.line.has_value(); }) > 1;
    std::vector<Expr> result;
    for (const Axis& axis : axes_) {
      if (axis.size > 0 && !axis.line)
        result.push_back(sliceOf(axis.offset, axis.size, axis.runTimeExtent ? 0 : axis.extent));
      else if (axis.size > 0 && allByTiles)
        result.push_back(onAxis(axis.positions(), tileAxis(axis), request_.value.rank()));
      else
        result.push_back(axis.positions());
    }
    return result;
  }

  Builder& b_;
  const AccessRequest& request_;
  std::vector<Axis> axes_;
};

void addDataMask(Builder& b, Access& access) {
  if (!b.chance(Odds::DataMask)) return;
  const Expr mask = drawMask(b, access.place.shape());
  access.guard = access.guard ? both(*access.guard, mask) : mask;
}

void storeGuarded(Builder& b, const Access& access, const Expr& value) {
  const bool branches = access.guard->type().isScalar() && b.has(Op::If) && b.random().mostly();
  if (!branches) return b.emit({Op::MaskedStore, {access.place, value, *access.guard}});
  emitIf(b, *access.guard, [&] { b.emit(ir::assign(access.place, value)); });
}

void storeThroughView(Builder& b, const Expr& place, const Expr& value) {
  const Stmt view = ir::view(b.name("part"), place);
  if (!view.type().isValid()) return b.emit(ir::assign(place, value));
  b.emit(view);
  b.emit(ir::assign(ir::ref(view.variable()), value));
}

}  // namespace

Access newAccess(Builder& b, const AccessRequest& request) { return Planner(b, request).plan(); }

Expr readGuarded(Builder& b, const Access& access) {
  if (!access.guard) return ir::read(access.place);
  const ElementType element = access.place.element();
  const Expr other = b.random().coin() ? constant(0, element) : smallLiteral(b.random(), element);
  if (access.place.type().rank() > 0 || !b.has(Op::Ternary) || b.random().rarely())
    return {Op::MaskedLoad, {access.place, *access.guard, other}};
  return b.random().mostly() ? either(*access.guard, ir::read(access.place), other)
                             : either(unary(Op::Not, *access.guard), other, ir::read(access.place));
}

Expr loadInput(Builder& b, const Type& type, AccessRequest request) {
  return b.uniformIf(type.isTile(), [&] {
    request.value = type;
    request.coordinates = coordinates(b, b.allowsThread());
    std::erase_if(request.coordinates, [&](const Coordinate& each) {
      return !b.admits(each.index) || (!each.index.is(Op::Thread) && b.chance(Odds::InvariantLoad));
    });
    request.mayReachOutside =
        b.has(Op::MaskedLoad) && (request.mayReachOutside || b.chance(Odds::CutShort));
    return readGuarded(b, newAccess(b, request));
  });
}

Expr newOutput(Builder& b, const Type& type) {
  return newAccess(b, {Out, type, coordinates(b, type.isScalar() && b.has(Op::Thread))}).place;
}

void storeOutput(Builder& b, const Expr& value) {
  const bool ofEachThread = !value.holdsTile() && b.has(Op::Thread) &&
                            (b.scope().divergent || !b.isUniform(value) || b.random().coin());
  AccessRequest request{Out, value.type(), coordinates(b, ofEachThread)};
  const Range range = b.rangeOf(value);
  if ((ofEachThread || value.type().isTile()) && !isBool(value) &&
      fits(totals(hull(range, {0, 8}), 2), value.element()) && b.chance(Odds::UpdateOutput)) {
    request.access = InOut;
    request.contents = randomIn(b.random(), 0, 8);
    return b.emit(ir::update(Op::Add, newAccess(b, request).place, value));
  }
  request.mayReachOutside = b.has(Op::MaskedStore) && b.chance(Odds::CutShort) && b.random().coin();
  const Access access = b.uniformIf(!ofEachThread, [&] {
    Access result = newAccess(b, request);
    if (b.has(Op::MaskedStore)) addDataMask(b, result);
    return result;
  });
  if (access.guard) return storeGuarded(b, access, value);
  if (ofEachThread && b.chance(Odds::OverwriteOutput))
    b.emit(ir::assign(access.place, smallLiteral(b.random(), value.element())));
  if (!request.mayReachOutside && b.has(Op::View) && b.chance(Odds::OutputThroughView))
    return storeThroughView(b, access.place, value);
  b.emit(ir::assign(access.place, value));
}

}  // namespace tilefuzz::generator
