#include "generator/statements.h"

#include <algorithm>
#include <array>

#include "generator/accesses.h"
#include "generator/atomics.h"
#include "generator/branches.h"
#include "generator/conversions.h"
#include "generator/functions.h"
#include "generator/histories.h"
#include "generator/loops.h"
#include "generator/memory.h"
#include "generator/operands.h"
#include "generator/positions.h"
#include "generator/products.h"
#include "generator/steps.h"
#include "generator/variables.h"

namespace tilefuzz::generator {
namespace {

constexpr int kTries = 5;
constexpr auto kBodyLengths = std::to_array<Weighted<int>>({{1, 6}, {2, 3}, {3, 1}});

void load(Builder& b) {
  const Expr start = startingValue(b);
  b.let(loadInput(b, Type::value(b.random().pick(b.plan().elements), start.shape())));
}

// A second use of a value, in the middle of the program.
void storeEarly(Builder& b) {
  const Expr value = startingValue(b);
  storeOutput(b, b.random().coin() ? value : grow(b, value));
}

// Reductions and scans get a motif of their own, as compilers have much code for them.
void reduceTile(Builder& b) {
  if (!b.allowsTiles()) return b.fail();
  Expr tile = startingValue(b);
  if (!tile.type().isTile() || isBool(tile))
    tile = fullOperand(b, Type::value(drawNumeric(b), drawTileShape(b)));
  if (b.random().coin()) tile = growInto(b, tile, tile.type()).value_or(tile);
  const std::optional<Expr> result =
      tile.type().isTile() ? combineAlongAxis(b, tile) : std::nullopt;
  result ? keep(b, *result) : b.fail();
}

// Broadcasts, transposes and lookups, each of which ties the layouts of two tiles together.
void rearrange(Builder& b) {
  const Expr start = startingValue(b);
  const std::optional<Expr> result = b.uniformIf(true, [&] {
    return rearrangeTile(b, start.is(Op::Load) && b.random().coin() ? b.let(start) : start);
  });
  result ? keep(b, *result) : b.fail();
}

// Compilers follow which positions of a tile are consecutive, aligned or equal, through arithmetic
// like this.
void groupPositions(Builder& b) {
  if (!b.allowsTiles()) return b.fail();
  Random& random = b.random();
  const Shape shape = drawTileShape(b);
  const int64_t extent = random.coin() ? shape.back() : ir::cellCount(shape);
  const int64_t group = random.pick({2, 4, 4, 8, 16});
  Expr positions = ir::arange(extent);
  if (!b.blockIds().empty() && random.sometimes())
    positions = plus(times(random.pick(b.blockIds()).index, extent), positions);
  const int64_t groups = random.between(-extent / group - 1, 1);
  positions = plus(positions, groups * group + (random.sometimes() ? random.between(1, group) : 0));
  const Op op = random.pick({Op::Div, Op::Div, Op::Div, Op::Rem, Op::Rem, Op::Lt, Op::Ge, Op::Max});
  const Expr grouped = binary(op, positions, static_cast<double>(group));
  keep(b, random.coin() ? grouped : grow(b, grouped));
}

// Compilers pack the copies of a constant into words, in another way for each width and sign, so a
// type is as likely as it has copies in a word. It stands alone, as a later write would hide it.
void constantTile(Builder& b) {
  if (!b.allowsTiles() || b.scope().divergent) return b.fail();
  const ElementType element = *b.random().row(
      kElementTypes, [](ElementType each) { return sizeof(uint64_t) / byteSize(each); });
  if (!b.has(element)) return b.fail();
  const Type type = Type::value(element, drawTileShape(b));
  const Expr value = drawPattern(b.random(), element);
  if (b.has(Op::Shared) && b.random().coin()) {
    const Memory memory = declareShared(b, Type::shared(element, type.shape));
    b.emit(ir::assign(memory.whole(), value));
    return b.addMemory(memory);
  }
  const Stmt declaration = ir::var(b.name("filled"), type, value);
  b.emit(declaration);
  storeOutput(b, ir::ref(declaration.variable()));
}

// One cell of what a tile statement wrote goes to an output, even where threads are all alike.
void storeOneCell(Builder& b) {
  if (!b.allowsTiles()) return b.fail();
  const std::optional<Expr> cell = placeIn(b, anyWritableMemory(b), {});
  cell ? storeOutput(b, ir::read(*cell)) : b.fail();
}

// Nothing uses it. It must go without taking along the effects beside it.
void deadValue(Builder& b) {
  const std::vector<Named> before = b.pool().values;
  const Stmt dead = ir::let(b.name("unused"), grow(b, startingValue(b)));
  b.emit(dead);
  b.pool().values = before;
}

void barrier(Builder& b) { b.emit(ir::leaf(Op::Barrier)); }

constexpr auto kMotifs = std::to_array<Choice<Motif>>({
    {compute, 26},
    {load, 3, 0.7, Op::Load},
    {storeEarly, 4, 0.6, Op::Load},
    {deadValue, 3, 0.15},
    {barrier, 4, 0.3, Op::Barrier},
    {assignVariable, 8, 0.7, Op::Var},
    {repeatAroundWrite, 9, 0.5, Op::Var},
    {followVariable, 12, 0.45, Op::Var},
    {useRecord, 10, 0.16, Op::MakeRecord},

    {branch, 10, 0.7, Op::If},
    {adjacentBranches, 8, 0.4, Op::If},
    {nestedBranches, 7, 0.35, Op::If},
    {branchToOneTarget, 6, 0.3, Op::If},
    {branchWithCommonEnds, 7, 0.35, Op::If},
    {loop, 12, 0.7, Op::For},
    {loopNest, 9, 0.4, Op::For},
    {streamingReduction, 9, 0.35, Op::For},
    {whileLoop, 5, 0.2, Op::While},
    {pipeline, 16, 0.45, ir::HintKind::Stages},

    {passThroughShared, 14, 0.65, Op::Shared},
    {storeOneCell, 6, 0.25, Feature::VaryingLoad},
    {passThroughGlobal, 6, 0.2, Op::Barrier},
    {overwriteMemory, 10, 0.7, Op::Shared},
    {presetShared, 8, 0.3, Op::Shared},
    {constantTile, 10, 0.35, Op::Load},
    {combineWindow, 10, 0.35, Op::Shared},
    {accessThroughViews, 11, 0.45, Op::View},
    {sharedOnBothSides, 9, 0.35, Op::Shared},

    {privateAtomic, 18, 0.5, Op::Load},
    {contendedAtomic, 12, 0.4, Op::Load},
    {storeByTicket, 18, 0.42, Feature::Unordered},
    {reduceTile, 12, 0.5, Feature::Rank1},
    {groupPositions, 8, 0.3, Feature::Rank1},
    {matrixProduct, 12, 0.35, Op::Dot},
});

// Loops, shared buffers and broadcasts lead, as they do in public reports of tile compilers.
constexpr auto kTileMotifs = std::to_array<Choice<Motif>>({
    {compute, 4},
    {rearrange, 12},
    {assignVariable, 2, 1, Op::Var},
    {loop, 5, 1, Op::For},
    {whileLoop, 2, 1, Op::While},
    {pipeline, 10, 1, ir::HintKind::Stages},
    {passThroughShared, 4, 1, Op::Shared},
    {presetShared, 6, 1, Op::Shared},
    {constantTile, 8, 1, Op::Var},
    {combineWindow, 5, 1, Op::Shared},
    {accessThroughViews, 6, 1, Op::View},
    {privateAtomic, 6, 1, Op::Load},
    {contendedAtomic, 3, 1, Op::Load},
    {storeByTicket, 6, 1, Feature::Unordered},
    {reduceTile, 3},
    {streamingReduction, 2, 1, Op::For},
    {matrixProduct, 6, 1, Op::Dot},
});

template <size_t Size>
void writeOneOf(Builder& b, const std::array<Choice<Motif>, Size>& motifs) {
  for (int i = 0; i < kTries; ++i)
    if (b.attempt([&] { b.choose(motifs)(b); })) return;
}

// The values of the current scope that nothing has read, the largest first.
std::vector<Expr> takePending(Builder& b) {
  std::vector<Memory> unread;
  for (const Memory& memory : b.pool().memories)
    if (memory.pending && memory.depth == b.depth()) unread.push_back(memory);
  std::vector<Expr> values;
  const auto add = [&](const Expr& value) {
    const auto cells = [](const Expr& each) { return ir::cellCount(each.shape()); };
    values.insert(std::ranges::upper_bound(values, cells(value), std::greater(), cells), value);
  };
  for (const Memory& memory : unread) add(readMemory(b, memory));
  for (const Named& named : b.pool().values)
    if (named.pending && named.depth == b.depth() && !named.target.type().isPlace())
      add(named.value());
  return values;
}

// To a variable outside the current scope, or to an output.
void deliver(Builder& b, const Expr& value) {
  const bool accumulates = b.depth() > 0 && (!b.has(Op::Load) || b.chance(Odds::Accumulate));
  if (accumulates && b.attempt([&] { accumulate(b, value); })) return;
  if (!b.has(Op::Load)) return b.fail();
  if (!b.attempt([&] { storeOutput(b, value); })) storeOutput(b, value);
}

}  // namespace

void compute(Builder& b) {
  const Expr start = startingValue(b);
  keep(b, grow(b, start));
  if (!start.is(Op::Ref) || !b.chance(Odds::KeepPending)) return;
  for (Named& named : b.pool().values) named.pending |= named.target == start;
}

void keep(Builder& b, const Expr& value) {
  if (b.depth() > 0 && b.chance(Odds::Unnamed)) return deliver(b, value);
  b.let(value);
}

void writeMotif(Builder& b) { writeOneOf(b, kMotifs); }

void writeTileMotif(Builder& b) { writeOneOf(b, kTileMotifs); }

void writeBody(Builder& b) {
  if (b.isFull()) return b.position() == 0 ? compute(b) : void();
  // Code that may never run stays short.
  if (b.scope().mayNotRun || b.scope().neverRuns)
    return b.random().coin() ? compute(b) : writeMotif(b);
  for (int left = b.random().draw(kBodyLengths); left > 0 && !b.isFull(); --left) writeMotif(b);
}

void drain(Builder& b) {
  std::vector<Expr> values = takePending(b);
  while (!values.empty() && !b.hasFailed()) {
    Expr value = values.front();
    values.erase(values.begin());
    std::erase_if(values, [&](const Expr& other) {
      const std::optional<Expr> merged =
          b.chance(Odds::MergeOutputs) ? merge(b, value, other) : std::nullopt;
      value = merged.value_or(value);
      return merged.has_value();
    });
    deliver(b, value);
  }
}

}  // namespace tilefuzz::generator
