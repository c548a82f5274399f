// Steps that move the elements of a tile, or combine them.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "generator/accesses.h"
#include "generator/conditions.h"
#include "generator/conversions.h"
#include "generator/operands.h"
#include "generator/positions.h"
#include "generator/steps.h"

namespace tilefuzz::generator {
namespace {

constexpr auto kReductions =
    std::to_array<Weighted<Op>>({{Op::Sum, 5}, {Op::ReduceMax, 3}, {Op::ReduceMin, 2}});

int drawAxis(Builder& b, const Expr& tile) {
  const Shape& shape = tile.shape();
  const int64_t* extent = b.random().row(shape, [](int64_t each) {
    return each == 1 ? 1 : isPowerOfTwo(each) ? 8 : 16;
  });
  return static_cast<int>(extent - shape.data());
}

// Masked as kernels do it: what is left out becomes the infinity that cannot win.
Expr maskedFor(Builder& b, Op reduction, const Expr& tile) {
  const ElementType element = tile.element();
  if (reduction == Op::Sum || !isFloat(element) || !floatFormat(element).hasInfinity ||
      !b.has(Feature::Infinity) || !b.chance(Odds::InfiniteStart))
    return tile;
  const Expr loser = constant(reduction == Op::ReduceMin ? HUGE_VAL : -HUGE_VAL, element);
  return either(drawMask(b, tile.shape()), tile, loser);
}

std::optional<Expr> transposed(Builder& b, const Expr& tile) {
  if (tile.type().rank() < 2) return std::nullopt;
  std::vector<int64_t> axes(tile.shape().size());
  std::iota(axes.rbegin(), axes.rend(), 0);
  if (axes.size() > 2) b.random().shuffle(axes);
  return ir::transpose(tile, axes);
}

std::optional<Expr> reshaped(Builder& b, const Expr& tile) {
  Shape shape(b.random().pick({1, 2, 2, 2, 3, 3, 4}), 1);
  int64_t left = ir::cellCount(tile.shape());
  for (int64_t factor = 2; left > 1; ++factor)
    for (; left % factor == 0; left /= factor)
      shape[b.random().between(0, std::ssize(shape) - 1)] *= factor;
  return shape == tile.shape() ? std::nullopt : std::optional(ir::reshape(tile, shape));
}

std::optional<Expr> reduced(Builder& b, const Expr& tile) {
  const Op op = b.random().draw(kReductions);
  return ir::along(op, maskedFor(b, op, tile), drawAxis(b, tile));
}

// As in softmax: the tile against its own reduction.
std::optional<Expr> normalised(Builder& b, const Expr& tile) {
  if (tile.depth() > 2 || isBool(tile)) return std::nullopt;
  const int axis = drawAxis(b, tile);
  const Expr summary = ir::along(b.random().draw(kReductions), tile, axis);
  return binary(b.random().pick({Op::Sub, Op::Add}), tile,
                summary.type().isScalar() ? summary : withNewAxis(summary, axis));
}

std::optional<Expr> scanned(Builder& b, const Expr& tile) {
  return ir::along(b.random().coin() ? Op::Cumsum : Op::Cummax, tile, drawAxis(b, tile));
}

std::optional<Expr> partOf(Builder& b, const Expr& tile) {
  if (tile.is(Op::Load)) return std::nullopt;
  if (tile.type().rank() == 1 && b.random().sometimes())
    return ir::index(tile, {indexBelow(b, tile.shape()[0])});
  return subscript(tile, drawParts(b, tile.shape()));
}

std::optional<Expr> shuffled(Builder& b, const Expr& tile) {
  if (tile.is(Op::Load) || !b.has(Feature::Gather)) return std::nullopt;
  const int axis = drawAxis(b, tile);
  const int64_t extent = tile.shape()[axis];
  const std::optional<Expr> positions =
      b.random().coin() ? permute(b, ir::arange(extent), extent)
                        : asIndex(b, operand(b, Type::value(ElementType::I32, {extent})), extent);
  if (!positions) return std::nullopt;
  std::vector<Expr> parts(tile.shape().size(), ir::leaf(Op::All));
  parts[axis] = *positions;
  return ir::index(tile, parts);
}

// The tile gains an axis, along which it is broadcast against another operand.
std::optional<Expr> spread(Builder& b, const Expr& tile) {
  const int64_t room = b.plan().maxCells * 2 / ir::cellCount(tile.shape());
  if (room < 2 || tile.type().rank() == ir::kMaxRank || tile.is(Op::Load)) return std::nullopt;
  int64_t extent = 2;
  while (extent * 2 <= room && b.random().mostly()) extent *= 2;
  if (b.has(Feature::RaggedTile) && b.random().coin())
    extent = drawRaggedExtent(b.random(), extent);
  const auto axis = static_cast<int>(b.random().between(0, tile.type().rank()));
  const Expr line = fullOperand(b, Type::value(tile.element(), {extent}));
  return binary(b.random().pick({Op::Add, Op::Sub, Op::Mul}), withNewAxis(tile, axis),
                onAxis(line, axis, tile.type().rank() + 1));
}

// The tile meets a row or a column, as it meets a bias or a scale.
std::optional<Expr> withLine(Builder& b, const Expr& tile) {
  const int rank = tile.type().rank();
  if (rank < 2 || isBool(tile)) return std::nullopt;
  const auto axis =
      static_cast<int>(b.random().coin() ? rank - 1 : b.random().between(0, rank - 1));
  const Expr line = fullOperand(b, Type::value(tile.element(), {tile.shape()[axis]}));
  return binary(b.random().pick({Op::Add, Op::Sub, Op::Mul, Op::Max}), tile,
                axis + 1 == rank ? line : onAxis(line, axis, rank));
}

// A short table along one axis, which repeats or holds for a group, as scales and biases do.
std::optional<Expr> tabled(Builder& b, const Expr& tile) {
  const int axis = drawAxis(b, tile);
  const int64_t extent = tile.shape()[axis];
  const int64_t period = b.random().between(2, 8);
  if (period >= extent || isBool(tile)) return std::nullopt;
  const bool repeats = b.random().mostly();
  const int64_t entries = repeats ? period : (extent + period - 1) / period;
  const Expr table = loadInput(b, Type::value(tile.element(), {entries}));
  const Expr line =
      ir::index(table, {binary(repeats ? Op::Rem : Op::Div, ir::arange(extent), period)});
  return binary(b.random().pick({Op::Add, Op::Mul}), tile, onAxis(line, axis, tile.type().rank()));
}

constexpr auto kCombinations = std::to_array<Choice<Step>>({
    {reduced, 9},
    {normalised, 4, 0.6},
    {scanned, 6, 0.7},
});

constexpr auto kTileSteps = std::to_array<Choice<Step>>({
    {transposed, 8, 0.8, Op::Transpose},
    {reshaped, 4, 0.6, Op::Reshape},
    {combineAlongAxis, 12, 0.8},
    {partOf, 3, 0.5, Feature::TilePart},
    {shuffled, 2, 0.3, Feature::TilePart},
    {tabled, 6, 0.6, Feature::TilePart},
    {withLine, 10, 0.8, Feature::Broadcast},
    {spread, 5, 0.7, Feature::Broadcast},
});

}  // namespace

std::optional<Expr> combineAlongAxis(Builder& b, const Expr& tile) {
  return b.choose(kCombinations)(b, tile);
}

std::optional<Expr> rearrangeTile(Builder& b, const Expr& value) {
  Step* step = value.type().isTile() ? b.choose(kTileSteps) : nullptr;
  return step == nullptr ? std::nullopt : step(b, value);
}

}  // namespace tilefuzz::generator
