// Turns a loop with the hint `flatten` and the loop inside it into one loop.
//
//   for i in 0..m flatten { A; for j in 0..n { B; } C; }
//   =>   for k in 0..m * w { if k % w == 0 { A; } if k % w < n { B; } if k % w == w - 1 { C; } }
//
// Here w is max(n, 1), so that A and C run even if the inner loop is empty. What A declares becomes
// a variable outside the loop. The inner bounds are evaluated once, so they must be invariant and
// always defined, and they may not take uniformity from A and C.
#include <algorithm>
#include <array>

#include "compiler/analysis/editing.h"
#include "compiler/analysis/footprint.h"
#include "compiler/analysis/loops.h"
#include "compiler/analysis/speculation.h"
#include "compiler/passes/source_passes.h"
#include "ir/build.h"
#include "ir/uniformity.h"

namespace tilefuzz::compiler {
namespace {

using namespace ir;

constexpr Fault kFlattenSkipsEmptyInner{
    "flatten-skips-empty-inner", "if the inner loop is empty, the statements around it never run",
    "flatten hint, empty inner loop, statement beside it"};
constexpr Fault kFlattenInitialisesOnce{
    "flatten-initialises-once",
    "a `var` ahead of the inner loop is set where it is declared, and not in each outer iteration",
    "flatten hint, nested loop, var that starts as a constant"};
constexpr std::array kFaults{kFlattenSkipsEmptyInner, kFlattenInitialisesOnce};

class Flattener {
 public:
  Flattener(const Kernel& kernel, const Faults& faults)
      : footprints_(kernel), uniformity_(kernel), faults_(faults) {}

  [[nodiscard]] Node flatten(const Node& outer) const {
    if (!outer.hint(HintKind::Flatten) || !Iterations::canNumber(outer)) return outer;
    const std::vector<Stmt>& body = outer[3].operands();
    for (auto inner = body.begin(); inner != body.end(); ++inner) {
      if (inner->is(Op::View) || inner->is(Op::Shared)) break;
      if (canJoin(outer, *inner))
        return joined(outer, {body.begin(), inner}, *inner, block({inner + 1, body.end()}));
    }
    return outer;
  }

 private:
  [[nodiscard]] bool canJoin(const Stmt& outer, const Stmt& inner) const {
    if (!Iterations::canNumber(inner)) return false;
    if (uniformity_.isUniform(ref(outer.variable())) && !uniformity_.hasUniformCondition(inner))
      return false;
    const VariableSet written = footprints_.writes(outer);
    return std::ranges::all_of(std::array{inner[0], inner[1]}, [&](const Expr& bound) {
      return isAlwaysDefined(bound) && !footprints_.reads(bound).intersects(written);
    });
  }

  // Declares what `head` declares in `before`, and leaves assignments in its place.
  std::map<Variable, Node> moveDeclarations(std::vector<Stmt>& head,
                                            std::vector<Stmt>& before) const {
    std::map<Variable, Node> moved;
    for (Stmt& statement : head) {
      if (!statement.is(Op::Let) && !statement.is(Op::Var)) continue;
      const Variable& old = statement.variable();
      const bool once = faults_.has(kFlattenInitialisesOnce) && statement[0].is(Op::Literal);
      before.push_back(var(old.name(), old.type(), once ? statement[0] : zeroOf(old.type())));
      const Expr variable = ref(before.back().variable());
      moved.emplace(old, variable);
      statement = once ? Stmt() : assign(variable, statement[0]);
    }
    return moved;
  }

  [[nodiscard]] Stmt joined(const Stmt& outer, std::vector<Stmt> head, const Stmt& inner,
                            const Stmt& tail) const {
    std::vector<Stmt> before;
    const Iterations rows(outer, before);
    const Iterations columns(inner, before);
    const std::map<Variable, Node> moved = moveDeclarations(head, before);
    const Expr width(Op::Max, {columns.count(), i64(1)});
    const Expr total(
        Op::Mul, {rows.count(), faults_.has(kFlattenSkipsEmptyInner) ? columns.count() : width});

    const Variable flat = counter("flat", ElementType::I64);
    const Expr column(Op::Rem, {ref(flat), width});
    const auto when = [&](Op op, const Expr& limit, const Stmt& part) {
      return part.size() == 0 ? part : ifElse(Expr(op, {column, limit}), part);
    };
    const Stmt row = block({when(Op::Eq, i64(0), block(std::move(head))),
                            when(Op::Lt, columns.count(), columns.at(column, inner[3])),
                            when(Op::Eq, Expr(Op::Sub, {width, i64(1)}), tail)});
    const Stmt body = rows.at(Expr(Op::Div, {ref(flat), width}), substitute(row, moved));
    before.push_back(forLoop(flat, i64(0), total, i64(1), body));
    return block(std::move(before));
  }

  Footprints footprints_;
  Uniformity uniformity_;
  const Faults& faults_;
};

Kernel flattenLoops(const Kernel& kernel, const Faults& faults) {
  if (!contains(kernel.body, [](const Node& n) { return n.hint(HintKind::Flatten).has_value(); }))
    return kernel;
  const Flattener flattener(kernel, faults);
  return rewrite(kernel, [&](const Node& node) { return flattener.flatten(node); });
}

}  // namespace

const Pass kFlattenLoops{"flatten-loops", flattenLoops, nullptr, kFaults};

}  // namespace tilefuzz::compiler
