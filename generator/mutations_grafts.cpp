// Mutations that write new code into a program. A builder is led down to one statement, learning
// what is in scope on the way, and writes there as it would in a program of its own.
#include <algorithm>

#include "generator/branches.h"
#include "generator/conditions.h"
#include "generator/conversions.h"
#include "generator/loops.h"
#include "generator/mutations.h"
#include "generator/parameters.h"
#include "generator/statements.h"
#include "generator/steps.h"
#include "ir/indexing.h"
#include "ir/rewrite.h"
#include "ir/uniformity.h"

namespace tilefuzz::generator {
namespace {

using ir::Node;
// Writes what is to stand in place of the statement.
using Edit = std::function<void(Builder&, const Stmt&)>;

constexpr int kGraftedStatements = 3;

// New code keeps to the program's level, shapes and types, so that it can use its values.
Plan planLike(const Subject& subject) {
  const ir::Forms held = ir::formsOf(subject.kernel);
  ir::Capabilities limits = subject.capabilities;
  for (const ir::Forms& level : {ir::scalarLevel(), tileLevel()})
    if (held.without(level) == held) limits.forms = limits.forms.without(level);
  Plan plan = drawPlan(subject.random, limits, subject.kernel.threads);
  plan.limits = limits;
  plan.statements = kGraftedStatements;
  std::vector<Shape> shapes;
  ir::visit(subject.kernel.body, [&](const Node& node) {
    if (node.type().isTile()) shapes.push_back(node.shape());
    if (node.is(Op::Load)) plan.elements.push_back(node.element());
  });
  if (!shapes.empty()) plan.shapes = {subject.random.pick(shapes), subject.random.pick(shapes)};
  // A program can hold a rank and no tile, if it only fills a buffer.
  if (plan.shapes.empty()) plan.limits.forms = limits.forms.without(tileLevel());
  return plan;
}

Facts factsOf(const ir::Kernel& kernel) {
  Facts facts(kernel);
  facts.run(kernel.body);
  return facts;
}

// The body of a `while` is left out, as its trips have no coordinate.
void collectStatements(const Stmt& block, std::vector<Stmt>& statements) {
  for (const Stmt& statement : block.operands()) {
    statements.push_back(statement);
    for (const Node& inner : statement.operands())
      if (inner.is(Op::Block) && !statement.is(Op::While)) collectStatements(inner, statements);
  }
}

class Guide {
 public:
  Guide(const Subject& subject, Stmt target, Edit edit)
      : kernel_(subject.kernel),
        uniformity_(kernel_),
        b_(subject.random, planLike(subject), kernel_, factsOf(kernel_)),
        target_(std::move(target)),
        edit_(std::move(edit)) {}

  std::optional<ir::Kernel> run() {
    for (const ir::Parameter& each : kernel_.parameters)
      if (each.isBuffer() && each.variable.type().access == launch::Access::In)
        b_.addMemory({each.variable, ir::geometryOf(kernel_, each).shape});
    walk(kernel_.body);
    return b_.hasFailed() ? std::nullopt : std::optional(b_.finish());
  }

 private:
  [[nodiscard]] bool leadsToTarget(const Node& node) const {
    return target_ && ir::contains(node, [&](const Node& each) {
             return each.identity() == target_->identity();
           });
  }

  void walk(const Stmt& block) {
    for (const Stmt& statement : block.operands()) {
      if (!leadsToTarget(statement)) {
        b_.adopt(statement);
        offer(statement);
      } else if (statement.identity() == target_->identity()) {
        target_.reset();
        edit_(b_, statement);
      } else {
        b_.adopt(descend(statement));
      }
    }
    drain(b_);
  }

  Stmt descend(const Stmt& control) {
    const auto body = static_cast<size_t>(
        std::ranges::find_if(control.operands(), [&](const Node& n) { return leadsToTarget(n); }) -
        control.operands().begin());
    Scope scope = control.is(Op::For) ? enterLoop(b_, control) : Scope{};
    scope.divergent = !uniformity_.hasUniformCondition(control);
    // Threads that have parted may be writing any shared buffer.
    const std::vector<Memory> outside = b_.pool().memories;
    for (const Memory& memory : outside)
      if (scope.divergent && memory.writable) b_.pool().setHidden(memory.root, true);
    const Stmt written = b_.nest(scope, [&] {
      if (control.is(Op::For)) offerValue(control.variable());
      walk(control[body]);
    });
    for (const Memory& memory : outside) b_.pool().setHidden(memory.root, memory.hidden);
    return control.withOperand(body, written);
  }

  void offerValue(const Variable& variable) {
    if (!uniformity_.isUniform(ir::ref(variable))) b_.markVarying(variable);
    if (variable.type().isValue())
      b_.addValue(ir::ref(variable), variable.role() == ir::Role::Var, false);
  }

  // An atomic's result is not offered, as it may be a ticket. A shared buffer is once something has
  // been assigned to it, in the hope that this was all of it.
  void offer(const Stmt& statement) {
    if (statement.info().rule == ir::Rule::Bind && !hasAny(statement.effects(), ir::Effects::Write))
      offerValue(statement.variable());
    if (!statement.is(Op::Assign) || !statement[0].type().isShared() || b_.scope().divergent)
      return;
    const Variable& name = ir::baseOf(statement[0]);
    if (!name.type().unordered && std::ranges::count(b_.pool().memories, name, &Memory::name) == 0)
      b_.addMemory({.name = name, .shape = name.type().shape, .writable = true});
  }

  const ir::Kernel& kernel_;
  ir::Uniformity uniformity_;
  Builder b_;
  std::optional<Stmt> target_;  // Until it has been reached.
  Edit edit_;
};

std::optional<ir::Kernel> editOne(const Subject& subject,
                                  const std::function<bool(const Stmt&)>& suits, const Edit& edit) {
  std::vector<Stmt> statements;
  collectStatements(subject.kernel.body, statements);
  const Stmt* target = subject.random.row(statements, suits);
  return target == nullptr ? std::nullopt : Guide(subject, *target, edit).run();
}

}  // namespace

// Most often a second use of a value that the program has anyway.
std::optional<ir::Kernel> graftMotif(const Subject& subject) {
  return editOne(subject, &Node::isStatement, [](Builder& b, const Stmt& statement) {
    std::vector<Named>& values = b.pool().values;
    if (!values.empty()) values[b.random().between(0, std::ssize(values) - 1)].pending = true;
    if (b.random().mostly()) writeMotif(b);
    if (b.random().coin()) drain(b);
    b.adopt(statement);
  });
}

std::optional<ir::Kernel> regrowValue(const Subject& subject) {
  const auto suits = [](const Stmt& statement) {
    const ir::Rule rule = statement.info().rule;
    return (rule == ir::Rule::Assign || rule == ir::Rule::Bind) &&
           statement.operands().back().type().isValue();
  };
  return editOne(subject, suits, [](Builder& b, const Stmt& statement) {
    const Expr& value = statement.operands().back();
    const std::optional<Expr> grown =
        b.uniformIf(b.isUniform(statement), [&] { return growInto(b, value, value.type()); });
    if (!grown) return b.fail();
    b.adopt(statement.withOperand(statement.size() - 1, *grown));
  });
}

std::optional<ir::Kernel> guardStatement(const Subject& subject) {
  const auto suits = [](const Stmt& statement) { return !statement.declares(); };
  return editOne(subject, suits, [](Builder& b, const Stmt& statement) {
    const Expr condition = b.random().coin() ? drawUniformCondition(b) : drawCondition(b);
    b.adopt(ir::ifElse(condition, statement));
  });
}

// To a boundary: none, one, or about as many as the loop has stages.
std::optional<ir::Kernel> changeTrips(const Subject& subject) {
  const auto suits = [](const Stmt& each) { return each.is(Op::For) && each[2].integer(); };
  return editOne(subject, suits, [](Builder& b, const Stmt& loop) {
    const auto step = static_cast<int64_t>(*loop[2].integer());
    const int64_t stages = loop.hint(ir::HintKind::Stages).value_or(3);
    const int64_t trips = b.random().pick(
        {b.random().between(-1, 0), int64_t{1}, stages - 1, stages, stages + 1, stages + 2});
    const Expr from = plus(loop[0], b.random().sometimes() ? step : 0);
    const double start = b.rangeOf(from).lo;
    const Expr to = number(b, start + static_cast<double>(trips * step), from.element());
    if (trips < 1 || !from.integer() || b.random().mostly())
      return b.adopt(loop.withOperands({from, to, loop[2], loop[3]}));
    // The same trips, backwards.
    b.adopt(loop.withOperands(
        {plus(to, -step), plus(from, -step), constant(-step, from.element()), loop[3]}));
  });
}

}  // namespace tilefuzz::generator
