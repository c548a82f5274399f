#include "generator/branches.h"

#include <algorithm>

#include "generator/accesses.h"
#include "generator/conditions.h"
#include "generator/conversions.h"
#include "generator/memory.h"
#include "generator/operands.h"
#include "generator/parameters.h"
#include "generator/positions.h"
#include "generator/statements.h"
#include "generator/variables.h"
#include "ir/rewrite.h"

namespace tilefuzz::generator {
namespace {

constexpr size_t kMaxDepth = 3;

Scope armOf(Builder& b, const Expr& condition) {
  const Range truth = b.rangeOf(condition);
  const bool uniform = b.isUniform(condition);
  const bool runsOnce = b.repeats() == 1 && b.blockIds().empty();
  return {.condition = condition,
          .divergent = !uniform,
          .mayNotRun = truth.hi == 0 || (truth.lo == 0 && uniform && runsOnce),
          .neverRuns = truth.hi == 0};
}

// A load past the end of a buffer or a division by zero, which a compiler must not move to where it
// would run.
void strayOperation(Builder& b) {
  const int64_t extent = b.random().pick({1, 4, 16});
  const ElementType element = drawNumeric(b);
  if (isInteger(element) && b.random().sometimes()) {
    const Expr dividend = operand(b, Type::value(element));
    b.let(binary(Op::Div, dividend, scalarParameter(b, 0, element)));
    return;
  }
  const Type type = Type::global(element, {extent}, launch::Access::In);
  const Expr table = addBuffer(b, denseBuffer(b, type, drawContents(b.random(), element, extent)));
  const Expr end = scalarParameter(b, extent);
  const bool tile = b.allowsTiles() && b.random().coin();
  b.let(ir::read(ir::index(table, {tile ? ir::slice(end, extent) : end})));
}

// Under a varying condition, the only shared cell that a thread can safely write is its own.
void branchOnOwnCells(Builder& b, const Expr& condition, const Memory& memory) {
  const Expr cell = ownCell(b, memory);
  const auto arm = [&] {
    b.addValue(cell, true, false);
    writeBody(b);
    assignTo(b, cell);
  };
  b.pool().setHidden(memory.root, true);
  emitIf(b, condition, arm, b.chance(Odds::Else) ? Builder::Action(arm) : nullptr);
  b.pool().setHidden(memory.root, false);
}

// The action emits a branch. A variable that this declares for itself goes above the statement
// before, so that the two stay neighbours.
void emitNextTo(Builder& b, const Builder::Action& emitBranch) {
  const size_t between = b.position();
  emitBranch();
  b.moveDown(between - 1);
}

// Threads write their own cells, and then read each other's, both under the same guard.
void guardedExchange(Builder& b) {
  const Memory memory = share(b, fullOperand(b, Type::value(drawNumeric(b))));
  if (ir::cellCount(memory.shape) < b.kernel().threads) return b.fail();
  const Expr guard = test(b, ir::leaf(Op::Thread));
  b.pool().setHidden(memory.root, true);
  emitIf(b, guard, [&] { assignTo(b, ownCell(b, memory)); });
  b.pool().setHidden(memory.root, false);
  emitNextTo(b, [&] { emitIf(b, guard, [&] { keep(b, readMemory(b, memory)); }); });
}

// A condition, and something that the arms can write, which the condition often reads.
struct Subject {
  Expr condition;
  std::optional<State> state;
};

Subject drawSubject(Builder& b) {
  if (b.random().sometimes()) return {drawCondition(b)};
  const State state = drawState(b);
  const std::optional<Expr> scalar = adapt(b, state.value, Type::value(state.value.element()));
  const Expr condition = scalar && b.random().mostly() ? test(b, *scalar) : drawUniformCondition(b);
  const bool writable = !state.memory || b.isUniform(condition);
  return {condition, writable ? std::optional(state) : std::nullopt};
}

}  // namespace

Stmt writeScope(Builder& b, const Scope& scope, const Builder::Action& write) {
  return b.nest(scope, [&] {
    if (scope.neverRuns && b.has(Op::Load) && b.has(Feature::ScalarParameter) &&
        b.chance(Odds::StrayAccess))
      strayOperation(b);
    write();
    drain(b);
  });
}

void emitIf(Builder& b, const Expr& condition, const Builder::Action& then,
            const Builder::Action& otherwise) {
  b.useInHeader(condition);
  const Scope holds = armOf(b, condition);
  const Scope fails = armOf(b, unary(Op::Not, condition));
  const Stmt first = writeScope(b, holds, then);
  const Stmt second = otherwise ? writeScope(b, fails, otherwise) : Stmt();
  b.emitCompound(ir::ifElse(condition, first, second));
}

bool mayNest(Builder& b) {
  if (b.depth() >= kMaxDepth) b.fail();
  return !b.hasFailed();
}

void branch(Builder& b) {
  if (!mayNest(b)) return;
  Expr condition = drawCondition(b);
  if (b.random().rarely()) condition = b.let(condition);
  if (!b.scope().divergent && !b.isUniform(condition) && b.chance(Odds::OwnCellInBranch))
    if (const std::optional<Memory> memory = pickMemory(b, [&](const Memory& each) {
          return each.writable && each.name.type().isShared() &&
                 ir::cellCount(each.shape) >= b.kernel().threads;
        }))
      return branchOnOwnCells(b, condition, *memory);
  const auto arm = [&] { writeBody(b); };
  emitIf(b, condition, arm, b.chance(Odds::Else) ? Builder::Action(arm) : nullptr);
}

void adjacentBranches(Builder& b) {
  if (!mayNest(b)) return;
  if (b.allowsThread() && b.has(Op::Shared) && b.random().sometimes()) return guardedExchange(b);
  const auto [condition, state] = drawSubject(b);
  const Builder::Action arm = [&] { writeBody(b); };
  const Builder::Action writer = state ? [&] { disturb(b, *state); } : arm;
  const Builder::Action reader = [&] { keep(b, readState(b, *state)); };
  const bool inElse = b.random().rarely();
  emitIf(b, condition, inElse ? arm : writer, inElse ? writer : nullptr);
  const Expr again = b.random().mostly() ? condition
                     : b.random().coin() ? unary(Op::Not, condition)
                                         : relatedCondition(b, condition);
  emitNextTo(b, [&] {
    emitIf(b, again, state && b.random().coin() ? reader : arm,
           b.random().sometimes() ? arm : nullptr);
  });
}

void nestedBranches(Builder& b) {
  if (!mayNest(b)) return;
  const auto [condition, state] = drawSubject(b);
  const Builder::Action arm = [&] { compute(b); };
  const Builder::Action inner = [&] {
    if (state && b.random().coin()) disturb(b, *state);
    const Expr related = b.random().rarely() ? condition : relatedCondition(b, condition);
    if (b.random().sometimes()) return keep(b, ir::cast(related, ElementType::I32));
    emitIf(b, related, arm, b.random().coin() ? arm : nullptr);
  };
  // Where `a && b` fails, nothing is known of either.
  const Op op = b.random().coin() ? Op::LogicalAnd : Op::LogicalOr;
  const Expr outer = b.random().coin() ? condition : binary(op, condition, drawCondition(b));
  b.random().coin() ? emitIf(b, outer, inner) : emitIf(b, outer, arm, inner);
}

void branchToOneTarget(Builder& b) {
  if (!mayNest(b)) return;
  const bool toOutput = b.has(Op::Load) && b.random().coin();
  const Expr target = toOutput ? newOutput(b, Type::value(drawNumeric(b))) : anyAssignable(b);
  const auto arm = [&] { overwriteValue(b, target); };
  emitIf(b, b.isUniform(target) ? drawUniformCondition(b) : drawCondition(b), arm, arm);
}

void branchWithCommonEnds(Builder& b) {
  if (!mayNest(b)) return;
  const auto [condition, state] = drawSubject(b);
  b.useInHeader(condition);
  const Scope anyArm{.divergent = !b.isUniform(condition)};
  std::vector<Stmt> middles;
  size_t headLength = 0;
  const Stmt ends = writeScope(b, anyArm, [&] {
    state&& b.random().mostly() ? disturb(b, *state) : compute(b);
    for (int i = 0; i < 2; ++i)
      middles.push_back(writeScope(b, {.mayNotRun = true}, [&] { writeBody(b); }));
    headLength = b.position();
  });
  if (b.hasFailed()) return;
  const auto armWith = [&](const Stmt& middle) {
    std::vector<Stmt> statements = ends.operands();
    statements.insert(statements.begin() + static_cast<ptrdiff_t>(headLength), middle);
    return ir::block(statements);
  };
  b.emitCompound(ir::ifElse(condition, armWith(middles[0]), ir::freshCopy(armWith(middles[1]))));
}

}  // namespace tilefuzz::generator
