#include "targets/tilelang/elements.h"

#include "ir/build.h"
#include "ir/indexing.h"

namespace tilefuzz::targets::tilelang {
namespace {

using namespace ir;

Coordinates narrowedTo(const Shape& shape, const Coordinates& at) {
  Coordinates own(at.end() - std::ssize(shape), at.end());
  for (size_t axis = 0; axis < shape.size(); ++axis)
    if (shape[axis] == 1) own[axis] = i32(0);
  return own;
}

Coordinates beforeIndex(const Expr& indexed, const Coordinates& at) {
  const Indexing indexing = analyseIndex(indexed.operands()).value();
  Coordinates result;
  for (const auto& [part, axis] : indexing.axes) {
    if (part.is(Op::All)) {
      result.push_back(at[axis]);
    } else if (part.is(Op::Slice)) {
      result.push_back(shifted(part[0], at[axis]));
    } else {
      const Expr position =
          axis < 0 ? part : elementOf(part, {at.begin(), at.begin() + axis + part.type().rank()});
      // TileLang would compute the address in a narrow or unsigned type.
      const bool keepsType = position.element() == ElementType::I64 && indexed.type().isPlace();
      result.push_back(keepsType ? position : cast(position, ElementType::I32));
    }
  }
  return result;
}

Coordinates beforeReshape(const Expr& reshaped, const Coordinates& at) {
  const Shape& from = reshaped[0].shape();
  const Shape& to = reshaped.shape();
  if (squeezed(from) == squeezed(to)) {
    Coordinates result;
    size_t axis = 0;
    for (const int64_t extent : from) {
      while (extent != 1 && to[axis] == 1) ++axis;
      result.push_back(extent == 1 ? i32(0) : at[axis++]);
    }
    return result;
  }
  Expr number = i32(0);
  for (size_t axis = 0; axis < to.size(); ++axis) {
    if (to[axis] == 1) continue;
    if (number.integer() != 0) number = Expr(Op::Mul, {number, i32(to[axis])});
    number = shifted(number, at[axis]);
  }
  return unflatten(number, from);
}

}  // namespace

Expr elementOf(const Expr& tile, const Coordinates& at) {
  if (tile.shape().empty() && !tile.holdsTile()) return tile;
  const Coordinates own = narrowedTo(tile.shape(), at);
  switch (tile.op()) {
    case Op::Ref: return index(tile, own);
    case Op::Arange: return own[0];
    case Op::Index: {
      const Coordinates inBase = beforeIndex(tile, own);
      // An extent of 1 does not make an index 0 in a padded buffer.
      return tile[0].is(Op::Ref) ? index(tile[0], inBase) : elementOf(tile[0], inBase);
    }
    case Op::Reshape: return elementOf(tile[0], beforeReshape(tile, own));
    case Op::Transpose: {
      Coordinates source = own;
      for (size_t axis = 0; axis < own.size(); ++axis) source[tile.ints()[axis]] = own[axis];
      return elementOf(tile[0], source);
    }
    default: {
      std::vector<Expr> operands;
      for (const Expr& operand : tile.operands()) operands.push_back(elementOf(operand, own));
      return tile.withOperands(std::move(operands));
    }
  }
}

Expr shifted(const Expr& offset, const Expr& part) {
  const auto plain = [](const Expr& each) { return cast(each, ElementType::I32); };
  if (offset.integer() && part.integer())
    return i32(static_cast<int32_t>(*offset.integer() + *part.integer()));
  if (offset.integer() == 0) return plain(part);
  if (part.integer() == 0) return plain(offset);
  return {Op::Add, {plain(offset), plain(part)}};
}

Coordinates unflatten(const Expr& number, const Shape& shape) {
  Coordinates result;
  const int64_t cells = cellCount(shape);
  int64_t stride = cells;
  for (const int64_t extent : shape) {
    const bool isOutermost = stride == cells;
    stride /= extent;
    Expr coordinate = stride == 1 ? number : Expr(Op::FloorDiv, {number, i32(stride)});
    if (!isOutermost) coordinate = Expr(Op::FloorMod, {coordinate, i32(extent)});
    result.push_back(extent == 1 ? i32(0) : coordinate);
  }
  return result;
}

Shape squeezed(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

}  // namespace tilefuzz::targets::tilelang
