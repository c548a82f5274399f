#include "generator/conversions.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace tilefuzz::generator {
namespace {

using enum ElementType;

Expr clamped(const Expr& value, const Range& range, double lo, double hi) {
  const Expr raised = range.lo < lo ? binary(Op::Max, value, lo) : value;
  return range.hi > hi ? binary(Op::Min, raised, hi) : raised;
}

// A remainder lets every change of the value show, which clamping does not.
Expr wrapped(Builder& b, const Expr& value, const Range& range, double lo, double hi) {
  if (lo < 0 && hi > 0) return binary(Op::Rem, value, std::min(-lo, hi) + 1);
  const auto count = static_cast<int64_t>(hi - lo + 1);
  const auto powerOfTwo = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(count)));
  Expr folded = binary(Op::And, value, powerOfTwo - 1);
  if (count != powerOfTwo || b.random().coin()) {
    if (range.lo >= 0)
      folded = binary(Op::Rem, value, count);
    else if (b.has(Op::FloorMod))
      folded = binary(Op::FloorMod, value, count);
  }
  return plus(folded, static_cast<int64_t>(lo));
}

std::optional<Expr> reduced(Builder& b, const Expr& tile, int axis) {
  if (std::optional<Expr> sum = admitted(b, ir::along(Op::Sum, tile, axis))) return sum;
  return admitted(b, ir::along(Op::ReduceMax, tile, axis));
}

std::optional<Expr> reshaped(Builder& b, const Expr& value, const Shape& shape) {
  const Shape& from = value.shape();
  if (broadcastsTo(from, shape)) return value;
  if (broadcastsTo({from.rbegin(), from.rend()}, shape)) return ir::transpose(value);
  if (const auto axis = std::ranges::find(shape, from[0]); from.size() == 1 && axis != shape.end())
    return onAxis(value, static_cast<int>(axis - shape.begin()), static_cast<int>(shape.size()));
  if (!shape.empty() && ir::cellCount(from) == ir::cellCount(shape))
    return ir::reshape(value, shape);
  if (from.size() != shape.size() + 1) return std::nullopt;
  const std::optional<Expr> lower = reduced(b, value, b.random().between(0, std::ssize(shape)));
  return lower ? reshaped(b, *lower, shape) : std::nullopt;
}

}  // namespace

std::optional<Expr> admitted(Builder& b, const Expr& value) {
  return b.admits(value) ? std::optional(value) : std::nullopt;
}

std::optional<Expr> confine(Builder& b, const Expr& value, double lo, double hi) {
  const Range range = b.rangeOf(value);
  const ElementType element = value.element();
  if (lo <= range.lo && range.hi <= hi) return value;
  if (isBool(value)) return std::nullopt;
  lo = std::max(lo, isUnsigned(element) ? 0 : -exactLimit(element) + 1);
  hi = std::min(hi, exactLimit(element) - 1);
  if (lo > hi) return std::nullopt;
  if (b.chance(Odds::Clamp) && range.hi > lo && range.lo < hi)
    return admitted(b, clamped(value, range, lo, hi));
  if (!isFloat(element)) return admitted(b, wrapped(b, value, range, lo, hi));
  const Expr whole = ir::cast(value, I32);
  if (!b.admits(whole)) return admitted(b, clamped(value, range, lo, hi));
  return admitted(b, ir::cast(wrapped(b, whole, range, lo, hi), element));
}

std::optional<Expr> convert(Builder& b, const Expr& value, ElementType element) {
  if (std::optional<Expr> direct = admitted(b, ir::cast(value, element))) return direct;
  const double limit = exactLimit(element);
  const Expr source = isFloat(value.element()) && b.rangeOf(value).isExact() && isUnsigned(element)
                          ? ir::cast(value, I32)
                          : value;
  const std::optional<Expr> small =
      isFloat(element) || isFloat(source.element()) ? confine(b, source, -limit, limit) : source;
  return small ? admitted(b, ir::cast(*small, element)) : std::nullopt;
}

std::optional<Expr> asIndex(Builder& b, const Expr& value, int64_t extent) {
  const std::optional<Expr> integer = convert(b, value, I32);
  return integer ? confine(b, *integer, 0, extent - 1) : std::nullopt;
}

std::optional<Expr> adapt(Builder& b, const Expr& value, const Type& type) {
  const std::optional<Expr> shaped = reshaped(b, value, type.shape);
  return shaped ? convert(b, *shaped, type.element) : std::nullopt;
}

std::optional<Expr> merge(Builder& b, const Expr& large, const Expr& small) {
  const std::optional<Expr> shaped = reshaped(b, small, large.shape());
  if (!shaped) return std::nullopt;
  const Range range = hull(b.rangeOf(large), b.rangeOf(*shaped));
  for (const ElementType element : {large.element(), small.element(), I32, F32}) {
    const bool isOwn = element == large.element() && element == small.element();
    const bool keepsAll = isOwn || (fits(range, element) && (isFloat(element) || range.grain == 1));
    if (!keepsAll || element == Bool) continue;
    for (const Op op : {Op::Add, Op::Xor})
      if (std::optional<Expr> merged =
              admitted(b, binary(op, ir::cast(large, element), ir::cast(*shaped, element))))
        return merged;
  }
  return std::nullopt;
}

}  // namespace tilefuzz::generator
