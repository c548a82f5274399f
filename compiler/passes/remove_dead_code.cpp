// Removes declarations that nothing names, assignments that nothing reads, and the branches and
// counted loops that this leaves empty.
//
//   let x = a[0]; v = 1; v = 2; o[0] = v;   =>   v = 2; o[0] = v;
//
// The walk goes backwards with the variables whose values may still be read. All that a loop reads
// is live throughout it. Stores, atomics and barriers stay, and so does a `while`.
#include <array>

#include "compiler/analysis/editing.h"
#include "compiler/analysis/footprint.h"
#include "compiler/passes/source_passes.h"
#include "ir/build.h"
#include "ir/indexing.h"

namespace tilefuzz::compiler {
namespace {

using namespace ir;

constexpr Fault kLivenessSkipsBackEdge{"liveness-skips-back-edge",
                                       "a value that only the next iteration reads counts as dead",
                                       "loop, variable carried round it, no use after it"};
constexpr Fault kPartialAssignmentKills{
    "partial-assignment-kills", "an assignment to part of a tile makes the earlier value dead",
    "var tile, assignment to it, later assignment to a slice of it"};
constexpr Fault kLivenessForgetsElse{"liveness-forgets-else",
                                     "the missing else of a branch keeps nothing alive",
                                     "variable, assignment, second assignment under a branch"};
constexpr std::array kFaults{kLivenessSkipsBackEdge, kPartialAssignmentKills, kLivenessForgetsElse};

class Sweeper {
 public:
  Sweeper(const Kernel& kernel, const Faults& faults) : footprints_(kernel), faults_(faults) {}

  // Takes what is live after the statement to what is live before it.
  Stmt sweep(const Stmt& statement, VariableSet& live) {
    if (statement.is(Op::Block)) {
      std::vector<Stmt> statements = statement.operands();
      for (size_t i = statements.size(); i-- > 0;) statements[i] = sweep(statements[i], live);
      return rebuilt(statement, std::move(statements));
    }
    if (isControl(statement)) return sweepControl(statement, live);
    if (statement.declares()) return sweepDeclaration(statement, live);
    if (statement.info().rule == Rule::Assign && !isAccess(statement))
      return sweepAssignment(statement, live);
    use(statement, live);
    return statement;
  }

 private:
  void use(const Node& node, VariableSet& live) {
    const VariableSet read = footprints_.reads(node);
    live.insert(read);
    named_.insert(read);
  }

  Stmt sweepDeclaration(const Stmt& statement, VariableSet& live) {
    const Variable& variable = statement.variable();
    if (!writesMemory(statement)) {
      if (!named_.contains(variable)) return {};
      if (statement.is(Op::Var) && !live.contains(variable) && !statement[0].is(Op::Literal))
        return statement.withOperand(0, zeroOf(variable.type()));
    }
    use(statement, live);
    const bool dropsResult = !named_.contains(variable) && isAtomic(statement[0].op());
    return dropsResult ? Stmt(Op::Eval, {statement[0]}) : statement;
  }

  Stmt sweepAssignment(const Stmt& statement, VariableSet& live) {
    const Variable& variable = baseOf(statement[0]);
    if (!live.contains(variable) && !writesMemory(statement)) return {};
    use(statement, live);
    const bool whole = faults_.has(kPartialAssignmentKills) || statement[0].is(Op::Ref);
    if (statement.is(Op::Assign) && whole && !uses(statement[1], variable)) live.erase(variable);
    return statement;
  }

  Stmt sweepControl(const Stmt& control, VariableSet& live) {
    std::vector<Node> operands = control.operands();
    if (control.is(Op::If)) {
      VariableSet otherwise = live;
      operands[1] = sweep(control[1], live);
      operands[2] = sweep(control[2], otherwise);
      if (!faults_.has(kLivenessForgetsElse) || control[2].size() != 0) live.insert(otherwise);
    } else {
      VariableSet inside = live;
      const bool skips = faults_.has(kLivenessSkipsBackEdge) && control.is(Op::For);
      if (!skips) inside.insert(footprints_.reads(control));
      operands.back() = sweep(operands.back(), inside);
      live.insert(inside);
    }
    const bool idle = std::ranges::all_of(operands, [](const Node& operand) {
      return operand.isStatement() ? operand.size() == 0 : !writesMemory(operand);
    });
    if (idle && !control.is(Op::While)) return {};
    for (const Node& operand : operands)
      if (!operand.isStatement()) use(operand, live);
    return rebuilt(control, std::move(operands));
  }

  Footprints footprints_;
  const Faults& faults_;
  VariableSet named_;  // By a statement that stays.
};

Kernel removeDeadCode(const Kernel& kernel, const Faults& faults) {
  VariableSet live;
  return kernel.withBody(Sweeper(kernel, faults).sweep(kernel.body, live));
}

}  // namespace

const Pass kRemoveDeadCode{"remove-dead-code", removeDeadCode, nullptr, kFaults};

}  // namespace tilefuzz::compiler
