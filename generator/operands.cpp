#include "generator/operands.h"

#include <algorithm>
#include <array>

#include "generator/accesses.h"
#include "generator/conversions.h"
#include "generator/parameters.h"
#include "generator/positions.h"

namespace tilefuzz::generator {
namespace {

using Source = std::optional<Expr>(Builder&, const Type&);

constexpr int kTries = 6;

// clang-format off
constexpr auto kIntegers = std::to_array<Weighted<double>>({
    {1, 8}, {2, 8}, {3, 8}, {4, 4}, {5, 4}, {7, 4}, {8, 3}, {13, 1}, {16, 2}, {31, 1}, {32, 1},
    {100, 1}, {0, 1}, {-1, 4}, {-2, 3}, {-3, 3}, {-7, 2}, {-8, 1}});
constexpr auto kFloats = std::to_array<Weighted<double>>({
    {1, 5}, {2, 6}, {3, 5}, {4, 2}, {5, 2}, {0.5, 5}, {0.25, 2}, {1.5, 2}, {0, 1}, {-1, 3}, {-2, 3},
    {-0.5, 2}, {-3, 1}});
constexpr std::array kFoldableOps = {
    Op::Add, Op::Sub, Op::Mul, Op::Div, Op::Rem, Op::FloorDiv, Op::FloorMod, Op::CeilDiv, Op::Min,
    Op::Max, Op::And, Op::Or, Op::Xor, Op::Shl, Op::Shr, Op::Shr};
// clang-format on

bool isReadable(Builder& b, const Named& named) {
  return named.target.type().isTile() ? b.allowsTiles()
                                      : b.allowsThread() || b.isUniform(named.value());
}

// What waits for a use is likeliest, and of that what was made last.
std::optional<Expr> pickValue(Builder& b, bool pendingOnly) {
  const std::vector<Named>& values = b.pool().values;
  const Named* named = b.random().row(values, [&](const Named& each) -> int64_t {
    if (!isReadable(b, each)) return 0;
    // A variable that has only its first constant would mask what it meets, unless a loop changes
    // it.
    if (each.assignable && b.repeats() == 1 && b.rangeOf(each.value()).isPoint()) return 0;
    return each.pending ? 4 + (&each - values.data()) : pendingOnly ? 0 : 3;
  });
  return named == nullptr ? std::nullopt : std::optional(named->value());
}

// A row or a column of the shape, now and then.
Shape narrowed(Builder& b, Shape shape) {
  if (shape.size() < 2 || !b.has(Feature::Broadcast) || !b.chance(Odds::NarrowOperand))
    return shape;
  if (b.random().coin()) return {shape.back()};
  shape[b.random().between(0, std::ssize(shape) - 1)] = 1;
  return shape;
}

std::optional<Expr> fromScope(Builder& b, const Type& type) {
  const std::optional<Expr> value = pickValue(b, false);
  return value ? adapt(b, *value, type) : std::nullopt;
}

std::optional<Expr> fromMemory(Builder& b, const Type& type, bool written) {
  const std::optional<Memory> memory = pickMemory(b, [&](const Memory& each) {
    return written ? each.writable || each.name != each.root
                   : !each.writable && each.element() == type.element;
  });
  const std::optional<Expr> place = memory ? placeIn(b, *memory, type.shape) : std::nullopt;
  return place ? convert(b, ir::read(*place), type.element) : std::nullopt;
}

std::optional<Expr> fromWrittenMemory(Builder& b, const Type& type) {
  return fromMemory(b, type, true);
}

std::optional<Expr> fromInput(Builder& b, const Type& type) {
  const Type narrow = Type::value(type.element, narrowed(b, type.shape));
  if (b.chance(Odds::ReuseInput))
    if (std::optional<Expr> old = fromMemory(b, narrow, false)) return old;
  return loadInput(b, narrow);
}

std::optional<Expr> fromLiteral(Builder& b, const Type& type) {
  return drawLiteral(b, type.element);
}

std::optional<Expr> fromParameter(Builder& b, const Type& type) {
  const double value = b.rangeOf(smallLiteral(b.random(), type.element)).lo;
  return scalarParameter(b, value, type.element);
}

std::optional<Expr> fromIds(Builder& b, const Type& type) {
  std::optional<Expr> id = anyId(b);
  if (type.isTile() && (!id || b.random().mostly())) {
    const auto axis = static_cast<int>(b.random().between(0, type.rank() - 1));
    const Expr line = ir::arange(type.shape[axis]);
    id = axis + 1 == type.rank() ? line : onAxis(line, axis, type.rank());
  }
  if (!id) return std::nullopt;
  if (b.chance(Odds::CrossZero) && !isUnsigned(type.element))
    id = plus(*id, -b.random().between(1, static_cast<int64_t>(b.rangeOf(*id).hi) + 1));
  return convert(b, *id, type.element);
}

std::optional<Expr> fromEarlierExpression(Builder& b, const Type& type) {
  const Expr* earlier = b.random().row(b.pool().expressions, [&](const Expr& each) {
    const bool suits = each.element() == type.element && each.shape() == type.shape;
    return suits && each.depth() <= 5 ? each.depth() : 0;
  });
  return earlier != nullptr && b.pool().reaches(*earlier) ? std::optional(*earlier) : std::nullopt;
}

std::optional<Expr> fromConstants(Builder& b, const Type& type) {
  Expr first = drawLiteral(b, type.element);
  // Folders go wrong below zero.
  if (isSigned(type.element) && b.random().coin())
    first = constant(b.random().between(-40, -1), type.element);
  switch (b.random().between(0, 5)) {
    case 0: return unary(b.random().pick({Op::Abs, Op::BitNot, Op::Neg}), first);
    case 1: {
      const Expr foreign = drawLiteral(b, drawElement(b.random(), b.plan().limits));
      return ir::cast(foreign, type.element);
    }
    default: {
      const Op op = b.random().pick(kFoldableOps);
      if (op == Op::Div && isFloat(type.element)) return std::nullopt;
      return binary(op, first, smallLiteral(b.random(), type.element));
    }
  }
}

constexpr auto kSources = std::to_array<Choice<Source>>({
    {fromScope, 14},
    {fromWrittenMemory, 6, 1, Op::Load},
    {fromInput, 5, 1, Op::Load},
    {fromLiteral, 4},
    {fromParameter, 2, 0.6, Feature::ScalarParameter},
    {fromIds, 4, 0.8},
    {fromEarlierExpression, 5, 0.6},
    {fromConstants, 5, 0.4},
});

Type drawType(Builder& b) {
  const ElementType element = b.random().pick(b.plan().elements);
  const bool tile = b.allowsTiles() && (!b.has(Op::Thread) || b.chance(Odds::TileValue));
  return Type::value(element, tile ? drawTileShape(b) : Shape{});
}

}  // namespace

Expr smallLiteral(Random& random, ElementType element) {
  if (element == ElementType::Bool) return ir::boolean(random.coin());
  const double value = isFloat(element) ? random.draw(kFloats) : random.draw(kIntegers);
  return constant(isUnsigned(element) ? std::abs(value) : value, element);
}

Expr drawPattern(Random& random, ElementType element) {
  if (!isInteger(element)) return smallLiteral(random, element);
  const Integer values = highest(element) - lowest(element) + 1;
  return ir::literal(lowest(element) + Integer{random.next()} % values, element);
}

Expr drawLiteral(Builder& b, ElementType element) {
  if (!isInteger(element) || !b.chance(Odds::ExtremeLiteral))
    return smallLiteral(b.random(), element);
  const Integer top = highest(element);
  const Integer bit = Integer{1} << b.random().between(1, bitWidth(element) - 2);
  return ir::literal(b.random().pick({top, top - 1, top / 2 + 1, lowest(element), bit, bit - 1,
                                      isSigned(element) ? -bit : top - bit}),
                     element);
}

ElementType drawNumeric(Builder& b) {
  const ElementType element = b.random().pick(b.plan().elements);
  return element == ElementType::Bool ? ElementType::I32 : element;
}

Shape drawTileShape(Builder& b) {
  return b.chance(Odds::OtherShape) ? b.random().pick(b.plan().shapes) : b.plan().shapes.front();
}

Expr operand(Builder& b, const Type& type) {
  return b.uniformIf(type.isTile(), [&] {
    for (int i = 0; i < kTries; ++i)
      if (const std::optional<Expr> value = b.choose(kSources)(b, type); value && b.admits(*value))
        return *value;
    return smallLiteral(b.random(), type.element);
  });
}

Expr fullOperand(Builder& b, const Type& type) {
  for (int i = 0; i < kTries; ++i) {
    const Expr value = i == 0 || !b.has(Op::Load) ? operand(b, type) : loadInput(b, type);
    if (value.shape() == type.shape && b.admits(value) &&
        (i == kTries - 1 || !b.rangeOf(value).isPoint()))
      return value;
  }
  b.fail();
  return smallLiteral(b.random(), type.element);
}

Expr startingValue(Builder& b) {
  const bool pendingOnly = b.chance(Odds::TakePending);
  if (b.has(Op::Load) && b.random().coin())
    if (const auto memory = pickMemory(b, [](const Memory& each) { return each.pending; }))
      if (const Expr value = readMemory(b, *memory); b.admits(value)) return value;
  if (const std::optional<Expr> value = pickValue(b, pendingOnly)) return *value;
  if (b.random().coin() || !b.has(Op::Load))
    if (const std::optional<Expr> value = pickValue(b, false)) return *value;
  return fullOperand(b, drawType(b));
}

Expr readMemory(Builder& b, const Memory& memory) {
  const Expr whole = ir::read(memory.whole());
  const bool perThread = ir::cellCount(memory.shape) <= b.kernel().threads && b.random().coin();
  const bool small = ir::cellCount(memory.shape) <= std::max<int64_t>(b.plan().maxCells * 2, 1024);
  if (!b.allowsTiles() || !small || !b.admits(whole) || (b.allowsThread() && perThread))
    return ir::read(*placeIn(b, memory, {}));
  // In another order than it was written, so that threads read each other's cells.
  std::vector<Expr> parts(memory.shape.size(), ir::leaf(Op::All));
  const int64_t axis = b.random().between(0, std::ssize(parts) - 1);
  parts[axis] = b.uniformIf(
      true, [&] { return permute(b, ir::arange(memory.shape[axis]), memory.shape[axis]); });
  const Expr gathered = b.has(Feature::Gather) ? ir::read(memory.at(parts)) : whole;
  const Expr transposed = parts.size() > 1 ? ir::transpose(whole) : gathered;
  return admitted(b, b.random().pick({whole, gathered, transposed, transposed})).value_or(whole);
}

}  // namespace tilefuzz::generator
