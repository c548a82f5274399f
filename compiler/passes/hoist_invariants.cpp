// Computes before a loop what is the same in all of its iterations.
//
//   for i in 0..n { o[i] = k * k + i; }   =>   let same = k * k; for i in 0..n { o[i] = same + i; }
//
// An expression moves if the loop writes nothing that it reads. One that may trap, such as a load
// or a division, moves only if the loop would surely have evaluated it: the loop has a constant
// number of iterations, and no branch, inner loop or lazy op stands in between.
#include <array>

#include "compiler/analysis/editing.h"
#include "compiler/analysis/footprint.h"
#include "compiler/analysis/loops.h"
#include "compiler/analysis/speculation.h"
#include "compiler/passes/source_passes.h"
#include "ir/build.h"

namespace tilefuzz::compiler {
namespace {

using namespace ir;

constexpr Fault kHoistPastNestedWrite{
    "hoist-past-nested-write", "what a loop writes is gathered without entering its branches",
    "loop, write under a branch in it, expression that reads what is written"};
constexpr Fault kHoistGuardedLoad{
    "hoist-guarded-load", "an invariant load moves out of its loop from under any condition",
    "loop, invariant load, guard that keeps it in bounds"};
constexpr std::array kFaults{kHoistPastNestedWrite, kHoistGuardedLoad};

class LoopHoister {
 public:
  LoopHoister(const Stmt& loop, const Footprints& footprints, const Faults& faults)
      : loop_(loop), footprints_(footprints), faults_(faults), written_(writtenByLoop()) {}

  Stmt run() {
    const bool runs = constantTrips(loop_) > 0;
    std::vector<Stmt> body;
    for (const Stmt& statement : loop_.operands().back().operands()) {
      if (statement.is(Op::Let) && canMove(statement[0], runs)) {
        written_.erase(statement.variable());
        before_.push_back(statement);
      } else {
        body.push_back(extract(statement, runs));
      }
    }
    std::vector<Node> operands = loop_.operands();
    if (loop_.is(Op::While)) operands[0] = extract(loop_[0], true);
    operands.back() = block(std::move(body));
    if (before_.empty()) return loop_;
    before_.push_back(loop_.withOperands(std::move(operands)));
    return block(before_);
  }

 private:
  [[nodiscard]] VariableSet writtenByLoop() const {
    if (!faults_.has(kHoistPastNestedWrite)) return footprints_.writes(loop_);
    VariableSet written = declaredIn(loop_);
    for (const Stmt& statement : loop_.operands().back().operands())
      if (!statement.is(Op::If)) written.insert(footprints_.writes(statement));
    return written;
  }

  // `sure` says that the first iteration runs, and evaluates the node.
  [[nodiscard]] bool canMove(const Node& node, bool sure) const {
    const bool anywhere = sure || (faults_.has(kHoistGuardedLoad) && node.is(Op::Load));
    return isWorthNaming(node) && (anywhere || isSpeculable(node)) &&
           !footprints_.reads(node).intersects(written_);
  }

  Node extract(const Node& node, bool sure) {
    if (node.size() == 0) return node;
    if (canMove(node, sure)) {
      for (const Stmt& earlier : before_)
        if (earlier[0] == node) return ref(earlier.variable());
      return ref(before_.emplace_back(let("same", node)).variable());
    }
    std::vector<Node> operands = node.operands();
    for (size_t i = 0; i < operands.size(); ++i)
      operands[i] = extract(node[i], sure && isAlwaysEvaluated(node, i));
    return keepLevel(node, rebuilt(node, std::move(operands)));
  }

  const Stmt& loop_;
  const Footprints& footprints_;
  const Faults& faults_;
  VariableSet written_;
  std::vector<Stmt> before_;
};

Kernel hoistInvariants(const Kernel& kernel, const Faults& faults) {
  const Footprints footprints(kernel);
  return rewrite(kernel, [&](const Node& node) {
    const bool isLoop = node.is(Op::For) || node.is(Op::While);
    return isLoop ? LoopHoister(node, footprints, faults).run() : node;
  });
}

}  // namespace

const Pass kHoistInvariants{"hoist-invariants", hoistInvariants, nullptr, kFaults};

}  // namespace tilefuzz::compiler
