#include "compiler/analysis/loops.h"

#include "ir/build.h"
#include "ir/rewrite.h"

namespace tilefuzz::compiler {

using namespace ir;

namespace {

constexpr int kTileStatementCost = 40;
constexpr int kSharedCost = 100'000;

Expr bound(std::string name, const Expr& value, std::vector<Stmt>& before) {
  return ref(before.emplace_back(let(std::move(name), value)).variable());
}

}  // namespace

std::optional<Integer> constantTrips(const Stmt& loop) {
  if (!loop.is(Op::For) || !loop[0].integer() || !loop[1].integer() || !loop[2].integer())
    return std::nullopt;
  const Integer sign = *loop[2].integer() < 0 ? -1 : 1;
  const Integer distance = sign * (*loop[1].integer() - *loop[0].integer());
  return distance <= 0 ? 0 : (distance - 1) / (sign * *loop[2].integer()) + 1;
}

int copyCost(const Stmt& statement) {
  int cost = 0;
  visit(statement, [&](const Node& node) {
    cost += node.isStatement() && node.holdsTile() ? kTileStatementCost : 1;
    if (node.is(Op::Shared)) cost = std::max(cost, kSharedCost);
  });
  return cost;
}

bool Iterations::canNumber(const Stmt& loop) {
  return loop.is(Op::For) && loop[2].integer() && byteSize(loop[2].element()) <= 4 &&
         !loop.hint(HintKind::Stages);
}

Iterations::Iterations(const Stmt& loop, std::vector<Stmt>& before)
    : counter_(loop.variable()),
      step_(i64(*loop[2].integer())),
      from_(bound("from", cast(loop[0], ElementType::I64), before)) {
  const Expr to = bound("to", cast(loop[1], ElementType::I64), before);
  const Expr trips(Op::CeilDiv, {Expr(Op::Sub, {to, from_}), step_});
  count_ = bound("trips", Expr(Op::Max, {trips, i64(0)}), before);
}

Stmt Iterations::at(const Expr& iteration, const Stmt& body) const {
  const Expr value(Op::Add, {from_, Expr(Op::Mul, {iteration, step_})});
  const Stmt counter = let(counter_.name(), cast(value, counter_.type().element));
  return block({counter, substitute(body, {{counter_, ref(counter.variable())}})});
}

Expr i64(Integer value) { return literal(value, ElementType::I64); }

}  // namespace tilefuzz::compiler
