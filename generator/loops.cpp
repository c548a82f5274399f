#include "generator/loops.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "generator/accesses.h"
#include "generator/branches.h"
#include "generator/conditions.h"
#include "generator/conversions.h"
#include "generator/hints.h"
#include "generator/memory.h"
#include "generator/operands.h"
#include "generator/parameters.h"
#include "generator/positions.h"
#include "generator/products.h"
#include "generator/statements.h"
#include "generator/steps.h"
#include "generator/variables.h"
#include "ir/indexing.h"
#include "ir/rewrite.h"

namespace tilefuzz::generator {
namespace {

using enum ElementType;
using ir::HintKind;

// Of all the loops round a statement together.
constexpr int64_t kMostRepeats = 14;

struct Fold {
  Op reduction;
  Op combiner;
};

// clang-format off
constexpr auto kFolds = std::to_array<Weighted<Fold>>({
    {{Op::Sum, Op::Add}, 5}, {{Op::ReduceMax, Op::Max}, 3}, {{Op::ReduceMin, Op::Min}, 1},
    {{Op::Sum, Op::Max}, 1}, {{Op::ReduceMax, Op::Add}, 1}});
constexpr auto kTrips = std::to_array<Weighted<int64_t>>({
    {0, 4}, {1, 6}, {2, 14}, {3, 16}, {4, 12}, {5, 8}, {6, 3}, {7, 3}, {8, 2}});
constexpr auto kStarts = std::to_array<Weighted<int64_t>>({
    {0, 24}, {1, 4}, {2, 2}, {5, 1}, {-1, 2}, {-3, 2}});
constexpr auto kStrides = std::to_array<Weighted<int64_t>>({
    {1, 24}, {2, 4}, {3, 3}, {16, 1}, {-1, 4}, {-2, 2}, {-3, 1}});
// clang-format on

struct Bounds {
  Expr from;
  Expr to;
  Expr step;
};

int64_t drawTrips(Builder& b) {
  return std::min(b.random().draw(kTrips), std::max<int64_t>(kMostRepeats / b.repeats(), 2));
}

// A small number that differs between blocks, threads or trips of an outer loop, or is data.
std::optional<Expr> drawSlack(Builder& b) {
  const std::optional<Expr> source = b.random().mostly() ? anyId(b) : operand(b, Type::value(I32));
  return source ? asIndex(b, *source, b.random().between(2, 3)) : std::nullopt;
}

Bounds drawBounds(Builder& b, int64_t trips) {
  Random& random = b.random();
  ElementType element =
      b.chance(Odds::OtherCounterType) ? drawElement(random, b.plan().limits) : I32;
  if (!isInteger(element)) element = I32;
  int64_t step = random.draw(kStrides);
  if (!b.has(Feature::NegativeStep) || isUnsigned(element)) step = std::abs(step);
  const int64_t sign = step > 0 ? 1 : -1;
  // The end need not lie on a step, and that of an empty range may lie before its start.
  const int64_t length =
      trips * std::abs(step) - random.between(0, trips > 0 ? std::abs(step) - 1 : 2);
  const int64_t start = random.draw(kStarts) + (step < 0 ? length : 0);
  const int64_t first = isUnsigned(element) ? std::abs(start) + 2 : start;
  const auto maybeRunTime = [&](bool allowed, int64_t value) {
    return allowed ? number(b, value, element) : constant(value, element);
  };
  const bool runTime = b.has(Feature::RunTimeBound);
  Bounds bounds{maybeRunTime(runTime && random.sometimes(), first),
                maybeRunTime(runTime, first + sign * length),
                maybeRunTime(step > 0 && b.has(Feature::RunTimeStep) && random.sometimes(), step)};
  if (runTime && random.rarely())
    if (const std::optional<Expr> slack = drawSlack(b)) {
      Expr& moved = random.mostly() ? bounds.to : bounds.from;
      moved = plus(ir::cast(*slack, element), moved);
    }
  return bounds;
}

Stmt writeLoop(Builder& b, const Bounds& bounds, const std::function<void(const Expr&)>& write) {
  const auto& [from, to, step] = bounds;
  const std::string_view stem = std::array{"i", "j", "k"}[b.iterations().size() % 3];
  const Variable counter = ir::counter(b.name(stem), from.element());
  const Stmt header = ir::forLoop(counter, from, to, step, {});
  for (const Expr& bound : {from, to, step}) b.useInHeader(bound);
  if (b.hasFailed()) return {};
  const Stmt body = writeScope(b, enterLoop(b, header), [&] {
    b.addValue(ir::ref(counter), false, false);
    write(ir::ref(counter));
  });
  return header.withOperand(3, body);
}

// A `stages` loop may not read global memory that it writes.
bool mayBePipelined(const Facts& facts, const Stmt& loop) {
  std::set<Variable> read;
  std::set<Variable> written;
  ir::visit(loop, [&](const ir::Node& node) {
    const ir::Effects effects = node.info().effects;
    if (!hasAny(effects, ir::Effects::Update) || !node[0].type().isGlobal()) return;
    const Variable root = facts.rootOf(ir::baseOf(node[0]));
    if (hasAny(effects, ir::Effects::Read) && !ir::isAtomic(node.op())) read.insert(root);
    if (hasAny(effects, ir::Effects::Write)) written.insert(root);
  });
  return std::ranges::none_of(read, [&](const Variable& root) { return written.contains(root); });
}

Stmt withHints(Builder& b, Stmt loop, bool staged) {
  if (b.hasFailed()) return loop;
  if (b.has(HintKind::Stages) && (staged || b.chance(Odds::Stages)) &&
      mayBePipelined(b.facts(), loop))
    loop = loop.withHint(drawHint(b.random(), HintKind::Stages));
  if (b.has(HintKind::Unroll) && b.chance(Odds::Unroll) && (!staged || b.random().rarely()))
    loop = loop.withHint(drawHint(b.random(), HintKind::Unroll));
  if (b.has(HintKind::Flatten) && std::ranges::count(loop[3].operands(), Op::For, &Stmt::op) > 0 &&
      b.chance(Odds::Flatten))
    loop = loop.withHint({HintKind::Flatten});
  return loop;
}

void emitHintedLoop(Builder& b, const Bounds& bounds, bool staged, const Builder::Action& write) {
  b.emitCompound(withHints(b, writeLoop(b, bounds, [&](const Expr&) { write(); }), staged));
}

Bounds uniformBounds(Builder& b, bool empty = false) {
  return b.uniformIf(true, [&] { return drawBounds(b, empty ? 0 : drawTrips(b)); });
}

// What the loop reads first and writes afterwards only looks invariant.
void loopWithState(Builder& b) {
  const State state = drawState(b);
  Bounds bounds = uniformBounds(b);
  // The bounds are evaluated once, whatever the body does to what they read.
  if (b.random().rarely() && state.value.type().isScalar() && !state.memory)
    if (const std::optional<Expr> slack = asIndex(b, state.value, 3))
      bounds.to = plus(ir::cast(*slack, bounds.to.element()), bounds.to);
  // A copy from before the loop really is invariant.
  const Expr read = b.random().sometimes() ? b.let(readState(b, state)) : state.value;
  emitHintedLoop(b, bounds, false, [&] {
    keep(b, grow(b, read));
    if (b.random().coin()) writeBody(b);
    disturb(b, state);
  });
}

Type drawStreamType(Builder& b) {
  const bool tile = b.allowsTiles() && (!b.has(Op::Thread) || b.random().mostly());
  return Type::value(drawNumeric(b), tile ? drawTileShape(b) : Shape{});
}

// The buffer is read first and refilled afterwards, so each trip sees the slice of the one before.
void refillingPipeline(Builder& b) {
  const Type type = drawStreamType(b);
  const Memory buffer = share(b, fullOperand(b, type));
  emitHintedLoop(b, uniformBounds(b), true, [&] {
    b.let(grow(b, readMemory(b, buffer)));
    fill(b, buffer, loadInput(b, type));
  });
}

}  // namespace

void emitUniformLoop(Builder& b, const Builder::Action& write) {
  emitHintedLoop(b, uniformBounds(b), false, write);
}

void emitLoopOver(Builder& b, const Expr& from, const Expr& to, const Expr& step,
                  const std::function<void(const Expr&)>& write) {
  b.emitCompound(writeLoop(b, {from, to, step}, write));
}

Scope enterLoop(Builder& b, const Stmt& loop) {
  const Variable& counter = loop.variable();
  const int64_t trips = b.facts().enter(loop);
  const Range range = b.rangeOf(ir::ref(counter));
  const auto stride = static_cast<int64_t>(std::max(std::abs(b.rangeOf(loop[2]).lo), 1.0));
  const Expr iteration =
      over(plus(ir::cast(ir::ref(counter), I32), -static_cast<int64_t>(range.lo)), stride);
  const Scope scope{
      .iteration = {{iteration, static_cast<int64_t>(range.hi - range.lo) / stride + 1}},
      .divergent = !b.isUniform(loop.withOperand(3, {})),
      .mayNotRun = trips == 0,
      .neverRuns = trips == 0};
  if (scope.divergent || b.scope().divergent) b.markVarying(counter);
  return scope;
}

void loop(Builder& b) {
  if (!mayNest(b)) return;
  if (b.chance(Odds::CarryState)) return loopWithState(b);
  emitHintedLoop(b, drawBounds(b, drawTrips(b)), false, [&] { writeBody(b); });
}

void loopNest(Builder& b) {
  if (!mayNest(b) || !b.has(Feature::NestedLoop)) return b.fail();
  // With a variable outside both, nothing has to stand between the two loops.
  const State state = drawState(b);
  emitHintedLoop(b, uniformBounds(b), false, [&] {
    // An empty inner loop shows only by what stands beside it.
    const bool empty = b.random().rarely();
    const auto standsBeside = [&] { return empty ? b.random().mostly() : b.random().sometimes(); };
    if (standsBeside()) disturb(b, state);
    emitHintedLoop(b, uniformBounds(b, empty), false, [&] {
      if (b.random().coin()) compute(b);
      disturb(b, state);
    });
    if (standsBeside()) keep(b, readState(b, state));
  });
}

void streamingReduction(Builder& b) {
  if (!mayNest(b) || !b.allowsTiles() || !b.has(Op::Load) || !b.has(Op::Var)) return b.fail();
  Random& random = b.random();
  const Type piece = Type::value(drawNumeric(b), drawTileShape(b));
  const auto axis =
      static_cast<int>(random.mostly() ? piece.rank() - 1 : random.between(0, piece.rank() - 1));
  const Fold fold = random.draw(kFolds);
  Type type = piece;
  type.shape.erase(type.shape.begin() + axis);
  const Stmt declaration = ir::var(b.name("acc"), type, smallLiteral(random, type.element));
  const State summary{ir::ref(declaration.variable())};
  b.emit(declaration);
  b.addValue(summary.value, true);
  emitUniformLoop(b, [&] {
    if (random.coin()) keep(b, readState(b, summary));
    Expr tile = loadInput(b, piece);
    if (random.sometimes()) tile = growInto(b, stage(b, tile), piece).value_or(tile);
    if (tile.shape() != piece.shape) return b.fail();
    b.emit(ir::assign(summary.value,
                      binary(fold.combiner, summary.value, ir::along(fold.reduction, tile, axis))));
    if (random.rarely()) keep(b, readState(b, summary));
  });
}

void whileLoop(Builder& b) {
  if (!mayNest(b)) return;
  const int64_t trips = std::min(drawTrips(b), kMaxWhileTrips);
  const std::optional<State> state = b.random().coin() ? std::optional(drawState(b)) : std::nullopt;
  const Stmt declaration = ir::var(b.name("w"), Type::value(I32), ir::i32(0));
  const Expr count = ir::ref(declaration.variable());
  b.emit(declaration);
  b.facts().widen(declaration.variable(), 0, {0, static_cast<double>(trips)});
  Expr condition = binary(Op::Lt, count, number(b, trips));
  const bool stopsEarly = state && state->value.type().isScalar() && !state->memory;
  if (stopsEarly) condition = both(condition, test(b, state->value));
  b.useInHeader(condition);
  const Scope scope{.condition = condition,
                    .iteration = {{count, std::max<int64_t>(trips, 1)}},
                    .divergent = !b.isUniform(condition),
                    .mayNotRun = trips == 0 || stopsEarly};
  if (scope.divergent) b.markVarying(declaration.variable());
  b.addValue(count, false, stopsEarly);
  const Stmt body = b.nest(scope, [&] {
    state ? disturb(b, *state) : writeBody(b);
    drain(b);
    b.emit(ir::update(Op::Add, count, ir::i32(1)));
  });
  b.emitCompound(ir::whileLoop(condition, body));
}

void pipelinedProduct(Builder& b) {
  if (!b.has(Op::For)) return b.fail();
  emitHintedLoop(b, uniformBounds(b), true, [&] { matrixProduct(b); });
}

void pipeline(Builder& b) {
  if (!mayNest(b) || b.scope().divergent || !b.has(Op::Load) || !b.has(Op::For)) return b.fail();
  // Pipeliners work on tiles, so at the scalar level this is rarer.
  if (!b.allowsTiles() && b.random().mostly()) return b.fail();
  if (b.has(Op::Shared) && b.random().rarely()) return refillingPipeline(b);
  emitHintedLoop(b, uniformBounds(b), true, [&] {
    if (b.has(Op::Dot) && b.allowsTiles() && b.chance(Odds::ProductInPipeline))
      return matrixProduct(b);
    const Type type = drawStreamType(b);
    std::vector<Expr> streams;
    for (int left = b.random().pick({1, 1, 2}); left > 0; --left)
      streams.push_back(stage(b, loadInput(b, type)));
    const auto consume = [&] {
      keep(b, grow(b, merge(b, streams.front(), streams.back()).value_or(streams.front())));
    };
    // A pipeliner schedules a branch apart from the rest of the body.
    const bool branches = b.has(Op::If) && b.chance(Odds::BranchInPipeline);
    branches ? emitIf(b, drawUniformCondition(b), consume) : consume();
    if (b.random().sometimes()) writeBody(b);
  });
}

}  // namespace tilefuzz::generator
