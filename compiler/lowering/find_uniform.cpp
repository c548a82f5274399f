// Marks the branches and loops through which all threads of a block take the same way.
//
//   if block.x < 4 { … }   =>   if block.x < 4 uniform { … }
//
// Barriers may go only inside those, and only their sides exclude each other. The proof is an
// allowlist, since a thread id can arrive through memory. It follows the order of statements, so a
// variable is uniform again once it is given a uniform value. The naive twin asks the language's
// own rule, which does not.
#include <algorithm>
#include <array>
#include <set>
#include <unordered_set>

#include "compiler/lowering/lowering_passes.h"
#include "ir/dataflow.h"
#include "ir/rewrite.h"
#include "ir/uniformity.h"

namespace tilefuzz::compiler {
namespace {

using namespace ir;

constexpr Fault kThroughMemory{"uniform-through-memory",
                               "misses a thread id that reaches a condition through a load",
                               "a load at the thread, a branch on it, shared memory inside"};
constexpr Fault kIgnoresControl{
    "uniform-ignores-control", "keeps a variable uniform although only some threads assign it",
    "a variable set under a thread branch, a branch on it, shared memory inside"};
constexpr std::array kFaults = {kThroughMemory, kIgnoresControl};

bool isControl(const Node& node) {
  return node.is(Op::If) || node.is(Op::For) || node.is(Op::While);
}

bool tellsThreadsApart(const Node& node) {
  const bool asksTheWarp = node.type().isScalar() && hasAny(node.info().effects, Effects::Sync);
  return asksTheWarp || variesByItself(node);
}

// What lies under a condition that is not uniform stays unmarked.
template <class IsUniform>
Stmt mark(const Stmt& body, IsUniform isUniform) {
  return rewrite(
      body,
      [](const Node& node) { return isControl(node) ? node.withHint({HintKind::Uniform}) : node; },
      [&](const Node& node) -> std::optional<Node> {
        const bool enters = node.is(Op::Block) || (isControl(node) && isUniform(node));
        return enters ? std::nullopt : std::optional(node);
      });
}

struct Varying {
  std::set<Variable> variables;

  void join(const Varying& other) {
    variables.insert(other.variables.begin(), other.variables.end());
  }
  bool operator==(const Varying&) const = default;
};

class Analysis {
 public:
  explicit Analysis(const Faults& faults) : faults_(faults) {}

  [[nodiscard]] bool isUniform(const Stmt& control) const {
    return !divergent_.contains(control.identity());
  }

  Stmt operator()(const Stmt& statement, Varying& state) {
    const bool assigns = statement.is(Op::Assign) && statement[0].type().isScalar();
    if (assigns || statement.is(Op::Let) || statement.is(Op::Var) || statement.is(Op::View)) {
      const Variable& variable = assigns ? statement[0].variable() : statement.variable();
      if (varies(statement.operands().back(), state))
        state.variables.insert(variable);
      else
        state.variables.erase(variable);
    }
    if (!isControl(statement) || !varies(statement, state)) return statement;

    divergent_.insert(statement.identity());
    visit(statement, [&](const Node& node) {
      if (!node.is(Op::Assign) || !node[0].type().isScalar()) return;
      if (!faults_.has(kIgnoresControl) || varies(node[1], state))
        state.variables.insert(node[0].variable());
    });
    return {};
  }

 private:
  // Of an expression, or of the head of a branch or loop. Tiles belong to the whole block.
  [[nodiscard]] bool varies(const Node& node, const Varying& state) const {
    if (node.is(Op::Block) || node.type().isTile()) return false;
    if (faults_.has(kThroughMemory) && node.info().effects == Effects::Read) return false;
    if (node.is(Op::Ref)) return state.variables.contains(node.variable());
    return tellsThreadsApart(node) ||
           std::ranges::any_of(node.operands(), [&](const Node& n) { return varies(n, state); });
  }

  const Faults& faults_;
  std::unordered_set<const void*> divergent_;
};

Kernel findUniform(const Kernel& kernel, const Faults& faults) {
  Analysis analysis(faults);
  Varying state;
  walkForward(kernel.body, state, analysis);
  return kernel.withBody(mark(kernel.body, [&](const Stmt& s) { return analysis.isUniform(s); }));
}

Kernel findUniformNaively(const Kernel& kernel) {
  const Uniformity uniformity(kernel, tellsThreadsApart);
  return kernel.withBody(
      mark(kernel.body, [&](const Stmt& s) { return uniformity.hasUniformCondition(s); }));
}

}  // namespace

const Pass kFindUniform = {"find-uniform", findUniform, findUniformNaively, kFaults};

}  // namespace tilefuzz::compiler
