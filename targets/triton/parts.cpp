#include "targets/triton/parts.h"

#include <fmt/format.h>

#include <algorithm>

#include "targets/triton/tiles.h"

namespace tilefuzz::targets::triton {
namespace {

using enum ElementType;

constexpr Version kFirstWithItem{{3, 4, 0}};

// A gather must stay inside its source, for the padding too.
Value wrapped(const Value& index, int64_t extent) {
  return infix(index, "&", integer(padded(extent) - 1));
}

// `index` is a scalar or has one axis, which takes the place of this one.
Value take(const Value& tile, int axis, const Value& index) {
  Shape shape = tile.shape;
  shape[axis] = index.rank() == 0 ? 1 : index.shape[0];
  const Value indices = spread(onAxis(cast(index, I32), axis, tile.rank()), shape);
  return call("tl.gather", {tile.text, indices.text, fmt::to_string(axis)}, tile.element, shape);
}

// `index` counts the elements of the padded tile in row order.
Value takeFlat(const Value& tile, const Value& index, const Shape& shape) {
  const Value source = regrouped(tile, {ir::cellCount(padded(tile.shape))});
  const Value indices = regrouped(spread(index, shape), {ir::cellCount(padded(shape))});
  return regrouped(take(source, 0, indices), shape);
}

Value flatIndex(const std::vector<Value>& positions, const Shape& extents) {
  Value index = positions[0];
  for (size_t axis = 1; axis < positions.size(); ++axis)
    index = infix(infix(index, "*", integer(extents[axis])), "+", positions[axis]);
  return index;
}

// One position of an axis, which keeps an extent of 1.
Value takeOne(Writer& writer, const Value& tile, int axis, const Value& index) {
  if (writer.option("part") != "masked") return take(tile, axis, index);
  Shape shape = tile.shape;
  shape[axis] = 1;
  if (tile.rank() > 1 && axis == tile.rank() - 1 && tile.shape[axis] == 2) {
    const Value halves = writer.bind(call("tl.split", {tile.text}, tile.element, {}), "halves");
    const auto half = [&](int which) {
      return Value{fmt::format("{}[{}]", halves.text, which), tile.element,
                   Shape(shape.begin(), shape.end() - 1)};
    };
    return onAxis(where(infix(index, "==", integer(0)), half(0), half(1)), 0, tile.rank());
  }
  // A sum would lose the sign of a float zero.
  if (!isInteger(tile.element)) return take(tile, axis, index);
  const Value chosen = infix(onAxis(arange(tile.shape[axis]), axis, tile.rank()), "==", index);
  Value terms = where(chosen, tile, zero(tile.element));
  terms.zeroPadded = true;
  const Value sum = reduce(writer, ir::Op::Sum, terms, axis);
  return sum.rank() == 0 ? spread(sum, shape) : regrouped(sum, shape);
}

Value onlyElement(const Writer& writer, const Value& tile) {
  if (writer.version >= kFirstWithItem)
    return {operand(tile, Precedence::Atom) + ".item()", tile.element};
  const Value terms = widened(regrouped(tile, {1}));
  return restored(
      {fmt::format("tl.max({}, 0).to({})", terms.text, dtypeOf(terms.element)), terms.element},
      tile.element);
}

// Whether an axis of the place is that of the tile, but for where the padding starts.
bool coversAxis(const Coordinate& coordinate, const Place& place, int64_t extent) {
  return coordinate.axis >= 0 && !coordinate.offset &&
         padded(place.shape[coordinate.axis]) == padded(extent);
}

// A tile whose axes are those of the place's root, given the axes of the place.
Value withAxesOf(const Value& tile, const Place& place) {
  if (tile.shape == place.shape) return tile;
  std::vector<std::string_view> parts(place.rank(), "None");
  for (const Coordinate& coordinate : place.coordinates) {
    if (coordinate.axis < 0) return regrouped(tile, place.shape);
    parts[coordinate.axis] = ":";
  }
  return {fmt::format("{}[{}]", operand(tile, Precedence::Atom), fmt::join(parts, ", ")),
          tile.element, place.shape};
}

// Moves a value that fits the place to where the place lies in a tile of this shape.
Value laidOver(const Value& value, const Place& place, const Shape& shape) {
  if (value.rank() == 0) return value;
  const Shape own = withRank(value, place.rank()).shape;
  Shape extents;
  for (const Coordinate& coordinate : place.coordinates)
    extents.push_back(coordinate.axis < 0 ? 1 : own[coordinate.axis]);
  Value result = extents == own ? withRank(value, place.rank()) : regrouped(value, extents);
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    const Coordinate& coordinate = place.coordinates[axis];
    if (extents[axis] == 1) continue;
    const Value steps = arange(shape[axis]);
    if (coversAxis(coordinate, place, shape[axis]))
      result.shape[axis] = shape[axis];
    else
      result =
          take(result, axis,
               wrapped(coordinate.offset ? infix(steps, "-", cast(*coordinate.offset, I32)) : steps,
                       extents[axis]));
  }
  result.zeroPadded = false;
  return result;
}

std::optional<Value> regionOf(const Place& place, const Shape& shape) {
  std::optional<Value> region;
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    const auto& [offset, along, terms] = place.coordinates[axis];
    const Value steps = onAxis(arange(shape[axis]), axis, static_cast<int>(shape.size()));
    if (along < 0) {
      region = both(region, infix(steps, "==", offset.value_or(integer(0))));
      continue;
    }
    const Value size = integer(place.shape[along]);
    if (offset) region = both(region, infix(steps, ">=", *offset));
    if (offset || place.shape[along] < shape[axis])
      region = both(region, infix(steps, "<", offset ? infix(*offset, "+", size) : size));
  }
  return region;
}

// Whether only the first axis that is longer than 1 has padding, which then all lies at the end.
bool isDense(const Shape& shape) {
  const auto first = std::ranges::find_if(shape, [](int64_t extent) { return extent > 1; });
  return first == shape.end() ||
         std::all_of(first + 1, shape.end(), [](int64_t each) { return each == padded(each); });
}

Shape withoutOnes(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

}  // namespace

Value extract(Writer& writer, const Value& tile, const Place& place, bool mayStray) {
  if (place.isGather()) {
    std::vector<Value> positions;
    positions.reserve(tile.rank());
    for (int axis = 0; axis < tile.rank(); ++axis)
      positions.push_back(cast(place.position(axis), I32));
    Value index = flatIndex(positions, padded(tile.shape));
    if (mayStray || inside(place.shape)) index = wrapped(index, ir::cellCount(padded(tile.shape)));
    return takeFlat(tile, index, place.shape);
  }
  Value result = tile;
  for (int axis = 0; axis < tile.rank(); ++axis) {
    const Coordinate& coordinate = place.coordinates[axis];
    const int64_t extent = tile.shape[axis];
    if (coordinate.axis < 0) {
      const Value index = place.position(axis);
      if (extent > 1)
        result = takeOne(writer, result, axis, mayStray ? wrapped(index, extent) : index);
      continue;
    }
    const int64_t size = place.shape[coordinate.axis];
    if (coversAxis(coordinate, place, extent)) {
      result.shape[axis] = size;
      result.zeroPadded = result.zeroPadded && size == extent;
      continue;
    }
    Value index = arange(size);
    if (coordinate.offset) index = infix(cast(*coordinate.offset, I32), "+", index);
    result = take(result, axis, mayStray || size != padded(size) ? wrapped(index, extent) : index);
  }
  return place.rank() == 0 ? onlyElement(writer, result) : withAxesOf(result, place);
}

Value insert(Writer& writer, const Value& tile, const Place& place, const Value& value,
             const std::optional<Value>& mask) {
  const Place named = withNamedOffsets(writer, place);
  std::optional<Value> chosen = regionOf(named, tile.shape);
  if (mask) chosen = both(chosen, laidOver(*mask, named, tile.shape));
  const Value moved = laidOver(value, named, tile.shape);
  return chosen ? where(*chosen, moved, tile) : spread(moved, tile.shape);
}

Value reshape(Writer& writer, const Value& tile, const Shape& shape) {
  if (withoutOnes(tile.shape) == withoutOnes(shape) || (isDense(tile.shape) && isDense(shape)))
    return regrouped(tile, shape);
  const int rank = static_cast<int>(shape.size());
  std::vector<Value> positions;
  positions.reserve(rank);
  for (int axis = 0; axis < rank; ++axis)
    positions.push_back(onAxis(arange(shape[axis]), axis, rank));
  Value cell = flatIndex(positions, shape);
  if (!isDense(tile.shape)) {
    cell = writer.named(cell, "cell");
    positions.clear();
    int64_t stride = ir::cellCount(tile.shape);
    for (const int64_t extent : tile.shape) {
      stride /= extent;
      positions.push_back(
          infix(stride == 1 ? cell : infix(cell, "//", integer(stride)), "%", integer(extent)));
    }
    cell = flatIndex(positions, padded(tile.shape));
  }
  return takeFlat(tile, wrapped(cell, ir::cellCount(padded(tile.shape))), shape);
}

}  // namespace tilefuzz::targets::triton
