// Repeats the body of a loop: wholly if it has few constant iterations, else as `unroll(n)` asks.
//
//   for i in 0..2 { A(i); }             =>   A(0); A(1);
//   for i in 0..n unroll(2) { A(i); }   =>   for g in 0..n / 2 { A(2 * g); A(2 * g + 1); }
//                                            for i in n / 2 * 2..n { A(i); }
//
// The iterations and their order stay the same. A `stages` loop is left to the pipeliner, and a
// budget bounds the growth, whatever the hint says.
#include <algorithm>
#include <array>

#include "compiler/analysis/editing.h"
#include "compiler/analysis/loops.h"
#include "compiler/passes/source_passes.h"
#include "ir/build.h"

namespace tilefuzz::compiler {
namespace {

using namespace ir;

constexpr Fault kUnrollDropsPartialStep{
    "unroll-drops-partial-step", "the trip count is the distance over the step, rounded down",
    "short constant loop, step that does not divide its range"};
constexpr Fault kRemainderLoopRestarts{
    "remainder-loop-restarts", "the loop for left-over iterations counts from the first iteration",
    "unroll hint, trip count above the factor and no multiple of it, use of the counter"};
constexpr std::array kFaults{kUnrollDropsPartialStep, kRemainderLoopRestarts};

constexpr int kShortTrips = 4;
constexpr int kBudget = 120;
constexpr int kHintedBudget = 500;

Stmt unrollWholly(const Stmt& loop, Integer trips, const Faults& faults) {
  const Integer from = *loop[0].integer();
  const Integer step = *loop[2].integer();
  if (faults.has(kUnrollDropsPartialStep)) trips = (*loop[1].integer() - from) / step;
  std::vector<Stmt> copies;
  for (Integer i = 0; i < trips; ++i) {
    const Expr value = literal(from + i * step, loop[0].element());
    copies.push_back(substitute(freshCopy(loop[3]), {{loop.variable(), value}}));
  }
  return block(std::move(copies));
}

Stmt unrollBy(const Stmt& loop, int64_t factor, const Faults& faults) {
  std::vector<Stmt> result;
  const Iterations iterations(loop, result);
  const Expr groups(Op::Div, {iterations.count(), i64(factor)});
  const Variable group = counter("group", ElementType::I64);
  const Expr first(Op::Mul, {ref(group), i64(factor)});
  std::vector<Stmt> copies(factor);
  for (int64_t i = 0; i < factor; ++i)
    copies[i] = iterations.at(Expr(Op::Add, {first, i64(i)}), freshCopy(loop[3]));
  result.push_back(forLoop(group, i64(0), groups, i64(1), block(std::move(copies))));

  const Variable rest = counter("rest", ElementType::I64);
  const Expr done =
      faults.has(kRemainderLoopRestarts) ? i64(0) : Expr(Op::Mul, {groups, i64(factor)});
  result.push_back(forLoop(rest, i64(0), Expr(Op::Rem, {iterations.count(), i64(factor)}), i64(1),
                           iterations.at(Expr(Op::Add, {done, ref(rest)}), loop[3])));
  return block(std::move(result));
}

Stmt unroll(const Stmt& loop, const Faults& faults) {
  if (loop.hint(HintKind::Stages)) return loop;
  const std::optional<int64_t> hint = loop.hint(HintKind::Unroll);
  const int64_t copies = std::min<int64_t>(hint.value_or(kShortTrips),
                                           (hint ? kHintedBudget : kBudget) / copyCost(loop[3]));
  const std::optional<Integer> trips = constantTrips(loop);
  if (trips && *trips <= std::max<int64_t>(copies, 1)) return unrollWholly(loop, *trips, faults);
  return hint && copies > 1 && Iterations::canNumber(loop) ? unrollBy(loop, copies, faults) : loop;
}

Kernel unrollLoops(const Kernel& kernel, const Faults& faults) {
  return withSimplifiedBody(kernel, rewrite(kernel.body, [&](const Node& node) {
                              return node.is(Op::For) ? unroll(node, faults) : node;
                            }));
}

}  // namespace

const Pass kUnrollLoops{"unroll-loops", unrollLoops, nullptr, kFaults};

}  // namespace tilefuzz::compiler
