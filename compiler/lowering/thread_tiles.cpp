#include "compiler/lowering/thread_tiles.h"

#include "compiler/lowering/lowering_passes.h"
#include "compiler/lowering/places.h"
#include "ir/build.h"

namespace tilefuzz::compiler {

using namespace ir;

Fragment::Fragment(const Type& type) : shape(type.shape), registers(type.shape, type.layout) {
  if (registers.count() > kMaxRegisters)
    throw Rejection{"tile-too-large",
                    fmt::format("a tile of {} gives each thread {} elements, and the limit is {}; "
                                "use smaller tiles or more threads",
                                toString(type), registers.count(), kMaxRegisters)};
  values.assign(registers.count(), literal(0, type.element));
}

const Expr& Fragment::at(const Shape& coordinate) const {
  return values[registers.position(coordinate, static_cast<int>(coordinate.size() - shape.size()))];
}

bool Fragment::isDead(int64_t position) const {
  const Shape coordinate = registers.coordinate(position);
  for (size_t axis = 0; axis < shape.size(); ++axis)
    if (coordinate[axis] >= shape[axis]) return true;
  return false;
}

Expr both(const Expr& a, const Expr& b) {
  if (a.integer()) return a.integer() == 0 ? a : b;
  return b.integer() ? both(b, a) : Expr(Op::And, {a, b});
}

Expr choose(const Expr& condition, const Expr& a, const Expr& b) {
  if (condition.integer()) return condition.integer() == 0 ? b : a;
  return {Op::Select, {condition, a, b}};
}

Stmt onlyIf(const Expr& condition, const Stmt& statement) {
  if (condition.integer()) return condition.integer() == 0 ? Stmt() : statement;
  return ifElse(condition, statement);
}

Expr ThreadCoordinates::offset(const Layout& layout, int axis) {
  std::vector<int> targets;
  // Thread bits that move by the same distance are moved together.
  std::map<int, int64_t> masks;
  for (int i = 0; i < std::ssize(layout.threadBits); ++i) {
    const CoordinateBit bit = layout.threadBits[i];
    targets.push_back(bit.axis == axis ? bit.bit : -1);
    if (bit.axis == axis) masks[bit.bit - i] |= int64_t{1} << i;
  }
  if (const auto found = offsets_.find(targets); found != offsets_.end()) return found->second;
  Expr sum = i32(0);
  for (const auto& [distance, mask] : masks) {
    const Expr bits(Op::And, {leaf(Op::Thread), i32(mask)});
    sum = plus(sum, distance == 0
                        ? bits
                        : Expr(distance > 0 ? Op::Shl : Op::Shr, {bits, i32(std::abs(distance))}));
  }
  return offsets_[targets] = declarations_.bind("position", sum);
}

Expr ThreadCoordinates::isInside(const Layout& layout, const Shape& shape, const Shape& coordinate,
                                 int axis) {
  int64_t greatest = 0;
  for (const CoordinateBit bit : layout.threadBits)
    if (bit.axis == axis) greatest |= int64_t{1} << bit.bit;
  const int64_t room = shape[axis] - coordinate[axis];
  if (room <= 0 || room > greatest) return boolean(room > 0);
  return {Op::Lt, {offset(layout, axis), i32(room)}};
}

Expr ThreadCoordinates::isInside(const Layout& layout, const Shape& shape,
                                 const Shape& coordinate) {
  Expr result = boolean(true);
  for (int axis = 0; axis < std::ssize(shape); ++axis)
    if (isPadded(shape[axis])) result = both(result, isInside(layout, shape, coordinate, axis));
  return result;
}

Expr ThreadCoordinates::isOwner(const Layout& layout) const {
  const int mask = copyMask(layout, threads_);
  if (mask == 0) return boolean(true);
  return {Op::Eq, {Expr(Op::And, {leaf(Op::Thread), i32(mask)}), i32(0)}};
}

}  // namespace tilefuzz::compiler
