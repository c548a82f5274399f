#include "generator/products.h"

#include <algorithm>
#include <array>

#include "generator/accesses.h"
#include "generator/conversions.h"
#include "generator/memory.h"
#include "generator/operands.h"
#include "generator/parameters.h"
#include "generator/statements.h"
#include "generator/steps.h"

namespace tilefuzz::generator {
namespace {

using enum ElementType;

// clang-format off
constexpr auto kElements = std::to_array<Weighted<ElementType>>({
    {F16, 12}, {BF16, 4}, {F32, 4}, {I8, 5}, {U8, 3}, {F8E4M3, 1}, {F8E5M2, 1}, {I16, 1}, {I32, 1}});
constexpr auto kRows = std::to_array<Weighted<int64_t>>({{16, 12}, {32, 5}, {64, 1}});
constexpr auto kColumns = std::to_array<Weighted<int64_t>>({{8, 6}, {16, 9}, {32, 3}});
constexpr auto kDepths = std::to_array<Weighted<int64_t>>({{16, 5}, {32, 2}});
constexpr auto kLargeRows = std::to_array<Weighted<int64_t>>({{64, 3}, {128, 4}, {192, 1}, {256, 4}});
constexpr auto kLargeColumns = std::to_array<Weighted<int64_t>>({
    {8, 2}, {16, 5}, {24, 1}, {32, 5}, {40, 1}, {48, 1}, {64, 3}, {128, 1}});
constexpr auto kLargeDepths = std::to_array<Weighted<int64_t>>({{16, 3}, {32, 4}, {64, 1}});
// clang-format on

constexpr int64_t kMostCellsPerThread = 8;
constexpr int64_t kMostCellsOfLargeProduct = 8192;
// Hopper's matrix instruction takes four warps and this many rows.
constexpr int kWarpGroup = 128;
constexpr int64_t kRowsOfWarpGroup = 64;

struct Extents {
  int64_t rows;
  int64_t columns;
  int64_t depth;
};

// Groups of warps divide these among them in ways that no small product shows.
Extents drawLargeExtents(Builder& b, ElementType element) {
  Random& random = b.random();
  Extents extents{random.draw(kLargeRows), random.draw(kLargeColumns), random.draw(kLargeDepths)};
  if (byteSize(element) == 1) extents.depth = std::max<int64_t>(extents.depth, 32);
  for (int64_t* extent : {&extents.columns, &extents.depth})
    while (extents.rows * *extent > kMostCellsOfLargeProduct) *extent /= 2;
  return extents;
}

Extents drawExtents(Builder& b, ElementType element) {
  if (b.plan().largeProducts) return drawLargeExtents(b, element);
  Random& random = b.random();
  Extents extents{random.draw(kRows), random.draw(kColumns), random.draw(kDepths)};
  if (byteSize(element) == 1 && random.coin()) extents.depth = 32;
  while (extents.rows > 16 && extents.rows * std::max(extents.columns, extents.depth) >
                                  kMostCellsPerThread * b.kernel().threads)
    extents.rows /= 2;
  if (b.kernel().threads % kWarpGroup == 0 && random.coin()) extents.rows = kRowsOfWarpGroup;
  const bool ragged = b.has(Feature::RaggedDot) && b.chance(Odds::RaggedProduct);
  for (int64_t* extent : {&extents.rows, &extents.columns, &extents.depth}) {
    if (ragged && random.coin())
      *extent = b.has(Feature::RaggedTile)
                    ? drawRaggedExtent(random, *extent >> random.between(0, 1))
                    : *extent >> random.between(1, 3);
    *extent = std::max(*extent, b.plan().limits.minDotExtent);
  }
  return extents;
}

// Factors of at most this magnitude keep the sum exact.
double largestFactor(ElementType element) { return isFloat(element) ? 8 : 255; }

// Integers use all of their eight bits, so that a wrong sign extension shows.
Expr loadFactor(Builder& b, const Type& type) {
  const Range whole = Range::whole(type.element);
  const double most = std::min(largestFactor(type.element), exactLimit(type.element));
  const auto lo = static_cast<int64_t>(std::max(whole.lo, -most));
  return loadInput(b, type, {.contents = randomIn(b.random(), lo, static_cast<int64_t>(most))});
}

Expr drawFactor(Builder& b, ElementType element, Shape shape) {
  const bool transposed = b.has(Op::Transpose) && b.random().sometimes();
  if (transposed) std::ranges::reverse(shape);
  const Type type = Type::value(element, shape);
  const Range wanted{-largestFactor(element), largestFactor(element)};
  Expr value = b.random().coin() ? operand(b, type) : loadFactor(b, type);
  if (value.shape() != shape || !wanted.contains(b.rangeOf(value))) value = loadFactor(b, type);
  if (b.random().rarely())
    if (const std::optional<Expr> grown = growInto(b, value, type);
        grown && grown->shape() == shape)
      value = confine(b, *grown, wanted.lo, wanted.hi).value_or(value);
  value = stage(b, value);
  return transposed ? ir::transpose(value) : value;
}

}  // namespace

void matrixProduct(Builder& b) {
  const ElementType element = b.random().draw(kElements);
  if (!b.allowsTiles() || !b.has(Op::Load) || !b.has(element) || b.kernel().threads < 32)
    return b.fail();
  const auto [rows, columns, depth] = drawExtents(b, element);
  const Expr left = drawFactor(b, element, {rows, depth});
  const Expr product = binary(Op::Dot, left, drawFactor(b, element, {depth, columns}));
  if (!b.admits(product)) return b.fail();
  if (b.random().coin()) return keep(b, product);
  // Compilers fold what is added to a product into its accumulator, and must not fold other things.
  const Op op = b.random().pick({Op::Add, Op::Add, Op::Add, Op::Sub});
  const Expr other =
      b.random().coin() ? operand(b, product.type()) : fullOperand(b, product.type());
  keep(b, b.random().coin() ? binary(op, other, product) : binary(op, product, other));
}

}  // namespace tilefuzz::generator
