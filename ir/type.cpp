#include "ir/type.h"

#include <algorithm>
#include <limits>

namespace tilefuzz::ir {

int64_t cellCount(const Shape& shape) {
  int64_t count = 1;
  // Saturating lets the verifier compare any shape with its limits.
  for (const int64_t extent : shape)
    if (__builtin_mul_overflow(count, extent, &count)) return std::numeric_limits<int64_t>::max();
  return count;
}

std::optional<Shape> broadcast(const Shape& a, const Shape& b) {
  if (a.size() < b.size()) return broadcast(b, a);
  Shape result = a;
  for (size_t axis = 0; axis < b.size(); ++axis) {
    int64_t& extent = result[a.size() - b.size() + axis];
    if (extent != b[axis] && extent != 1 && b[axis] != 1) return std::nullopt;
    extent = std::max(extent, b[axis]);
  }
  return result;
}

Type Type::value(ElementType element, Shape shape) {
  return {Kind::Value, element, std::move(shape)};
}

Type Type::global(ElementType element, Shape shape, launch::Access access) {
  return {Kind::Global, element, std::move(shape), access};
}

Type Type::shared(ElementType element, Shape shape) {
  return {Kind::Shared, element, std::move(shape)};
}

Type Type::of(std::shared_ptr<const Record> record) {
  return {.kind = Kind::Record, .record = std::move(record)};
}

std::string toString(const Shape& shape) {
  std::string text;
  for (const int64_t extent : shape)
    text += (text.empty() ? "" : ", ") + (extent == kRunTimeExtent ? "?" : std::to_string(extent));
  return "[" + text + "]";
}

std::string toString(const Type& type) {
  if (type.isRecord()) return type.record->name;
  if (!type.isValue() && !type.isPlace()) return "no value";
  return std::string(nameOf(type.element)) + (type.shape.empty() ? "" : toString(type.shape));
}

}  // namespace tilefuzz::ir
