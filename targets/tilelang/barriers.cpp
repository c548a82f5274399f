#include "targets/tilelang/barriers.h"

#include <algorithm>
#include <map>

#include "compiler/analysis/editing.h"
#include "ir/build.h"
#include "ir/indexing.h"
#include "ir/rewrite.h"
#include "ir/uniformity.h"

namespace tilefuzz::targets::tilelang {
namespace {

using namespace ir;

struct Access {
  Node node;     // Its first operand is the place.
  bool ofTile;   // TileLang picks the threads.
  bool guarded;  // Under a condition that is not uniform.
  bool dropped;  // An atomic whose result is not used.

  [[nodiscard]] const Node& place() const { return node[0]; }
  [[nodiscard]] bool writes() const { return hasAny(node.info().effects, Effects::Write); }
  bool operator==(const Access& other) const { return node.identity() == other.node.identity(); }
};

using Accesses = std::vector<Access>;

void merge(Accesses& into, const Accesses& more) {
  for (const Access& access : more)
    if (std::ranges::count(into, access) == 0) into.push_back(access);
}

void collect(const Stmt& statement, bool guarded, Accesses& accesses) {
  const auto note = [&](const Node& node) {
    if (compiler::isAccess(node) && node[0].type().isShared())
      accesses.push_back({node, statement.holdsTile(), guarded, statement.is(Op::Eval)});
  };
  note(statement);
  for (const Node& operand : statement.operands()) {
    if (operand.isStatement())
      collect(operand, guarded || compiler::isControl(statement), accesses);
    else
      visit(operand, note);
  }
}

class Planner {
 public:
  Planner(const Kernel& kernel, bool betweenTiles)
      : uniformity_(kernel), betweenTiles_(betweenTiles) {
    visit(kernel.body, [&](const Node& node) {
      if (node.is(Op::Let)) lets_.emplace(node.variable(), node[0]);
    });
  }

  // `pending` holds the accesses since the last barrier.
  Stmt plan(const Stmt& statement, Accesses& pending) const {
    if (statement.is(Op::Block)) {
      std::vector<Stmt> statements;
      for (const Stmt& each : statement.operands()) statements.push_back(plan(each, pending));
      return block(std::move(statements));
    }
    if (statement.is(Op::Barrier)) pending.clear();
    if (compiler::isControl(statement) && uniformity_.hasUniformCondition(statement))
      return planControl(statement, pending);

    Accesses accesses;
    collect(statement, false, accesses);
    const bool needed = std::ranges::any_of(accesses, [&](const Access& later) {
      return std::ranges::any_of(pending, [&](const Access& each) { return isOurs(each, later); });
    });
    if (needed) pending.clear();
    merge(pending, accesses);
    return needed ? block({leaf(Op::Barrier), statement}) : statement;
  }

 private:
  Stmt planControl(const Stmt& control, Accesses& pending) const {
    if (control.is(Op::If)) {
      Accesses otherwise = pending;
      const Stmt then = plan(control[1], pending);
      const Stmt result = control.withOperands({control[0], then, plan(control[2], otherwise)});
      merge(pending, otherwise);
      return result;
    }
    const size_t last = control.size() - 1;
    while (true) {
      Accesses after = pending;
      const Stmt body = plan(control[last], after);
      const size_t known = pending.size();
      merge(pending, after);
      if (pending.size() == known) return control.withOperand(last, body);
    }
  }

  [[nodiscard]] bool isOurs(const Access& earlier, const Access& later) const {
    if (!later.writes() || baseOf(earlier.place()) != baseOf(later.place())) return false;
    if (isAtomic(earlier.node.op()) && isAtomic(later.node.op()))
      return !earlier.dropped || !later.dropped || earlier.node.op() != later.node.op();
    if (isAtomic(earlier.node.op()) || isAtomic(later.node.op())) return false;
    if (earlier.writes())
      return earlier.ofTile && later.ofTile ? betweenTiles_ : !haveOneOwner(earlier, later);
    // TileLang takes one index under one condition for one thread's own cell.
    return !later.ofTile && earlier.guarded == later.guarded && !haveOneOwner(later, later) &&
           !haveOneOwner(earlier, earlier);
  }

  // Whether the text shows that only one thread can reach a cell through both.
  [[nodiscard]] bool haveOneOwner(const Access& a, const Access& b) const {
    if (a.ofTile || b.ofTile) return false;
    for (size_t axis = 1; axis < a.place().size(); ++axis)
      if (a.place()[axis] == b.place()[axis] && tellsThread(a.place()[axis])) return true;
    return false;
  }

  [[nodiscard]] bool tellsThread(const Expr& part) const {
    if (part.is(Op::Ref) && lets_.contains(part.variable()))
      return tellsThread(lets_.at(part.variable()));
    if (!part.is(Op::Add) && !part.is(Op::Sub)) return part.is(Op::Thread);
    return (tellsThread(part[0]) && part[1].is(Op::Literal)) ||
           (tellsThread(part[1]) && part[0].is(Op::Literal));
  }

  Uniformity uniformity_;
  bool betweenTiles_;
  std::map<Variable, Expr> lets_;
};

}  // namespace

Kernel withBarriers(const Kernel& kernel, bool betweenTiles) {
  Accesses pending;
  return kernel.withBody(Planner(kernel, betweenTiles).plan(kernel.body, pending));
}

}  // namespace tilefuzz::targets::tilelang
