// Removes the tests, masks and clamps that ranges of values prove needless.
//
//   threads(64): if thread < 100 { o[min(thread, 99)] = 1; }   =>   o[thread] = 1;
//
// Ranges come from the launch, literals, loop bounds and the conditions around a statement. Nothing
// is assumed of a `var`, of memory or of a parameter, nor that an access is in bounds. An operand
// with an atomic is never dropped.
#include <array>

#include "compiler/analysis/editing.h"
#include "compiler/analysis/ranges.h"
#include "compiler/passes/source_passes.h"
#include "ir/build.h"

namespace tilefuzz::compiler {
namespace {

using namespace ir;

constexpr Fault kKeepAllGuards{"keep-all-guards", "no guard is ever removed",
                               "scalar access with a run-time index", FaultKind::Performance};
constexpr std::array kFaults{kRemainderNeverNegative,  kCastKeepsRange,      kSubtractLikeBounds,
                             kElseDeniesBothConjuncts, kCountdownSkipsStart, kKeepAllGuards};

class GuardRemover {
 public:
  GuardRemover(const Kernel& kernel, const Faults& faults) : ranges_(kernel, faults) {}

  Node simplify(const Node& node) {
    if (node.size() == 0) return node;
    if (node.is(Op::If) || node.is(Op::While) || isLazy(node.op())) return ofConditional(node);
    const size_t mark = ranges_.mark();
    std::vector<Node> operands = node.operands();
    for (Node& operand : operands) {
      if (node.is(Op::For) && operand.is(Op::Block)) ranges_.enter(node);
      operand = simplify(operand);
      if (operand.is(Op::Let)) ranges_.bind(operand);
    }
    ranges_.forgetSince(mark);
    Node result = rebuilt(node, std::move(operands));
    if (result.isStatement()) return keepLevel(node, ofStatement(result));
    if (!result.type().isValue() || writesMemory(result)) return result;
    const Expr simpler = ofValue(result);
    return simpler.type() == result.type() ? simpler : result;
  }

 private:
  Node assuming(const Expr& condition, bool holds, const Node& node) {
    const size_t mark = ranges_.mark();
    ranges_.assume(condition, holds);
    Node result = simplify(node);
    ranges_.forgetSince(mark);
    return result;
  }

  Node ofConditional(const Node& node) {
    Expr condition = simplify(node[0]);
    // Operand 1 is evaluated when the condition has this value, and operand 2 otherwise.
    const bool first = !node.is(Op::LogicalOr);
    if (condition.integer() && !node.is(Op::While)) {
      if ((condition.integer() == 1) == first) return simplify(node[1]);
      return node.size() == 3 ? simplify(node[2]) : condition;
    }
    std::vector<Node> operands = {condition, assuming(condition, first, node[1])};
    if (node.size() == 3) operands.push_back(assuming(condition, false, node[2]));
    if (node.info().rule == Rule::Logical && operands[1].integer() == (first ? 1 : 0))
      return condition;
    return rebuilt(node, std::move(operands));
  }

  [[nodiscard]] Stmt ofStatement(const Stmt& statement) const {
    const bool unmasked = statement.is(Op::MaskedStore) && !writesMemory(statement[2]) &&
                          ranges_.decide(statement[2]) == true;
    return unmasked ? assign(statement[0], statement[1]) : statement;
  }

  [[nodiscard]] Expr ofValue(const Expr& node) const {
    const bool isBool = node.element() == ElementType::Bool;
    if (const auto value = isBool && node.type().isScalar() ? ranges_.decide(node) : std::nullopt)
      return boolean(*value);
    if (node.is(Op::MaskedLoad)) return ranges_.decide(node[1]) == true ? read(node[0]) : node;
    if (node.is(Op::Select)) {
      const std::optional<bool> value = ranges_.decide(node[0]);
      return value ? node[*value ? 1 : 2] : node;
    }
    if (isFloat(node.element())) return node;
    switch (node.op()) {
      case Op::Abs: return ranges_.of(node[0]).low >= 0 ? node[0] : node;
      case Op::And: return isBool ? chooseOperand(node, false) : node;
      case Op::Or: return isBool ? chooseOperand(node, true) : node;
      case Op::Min: return chooseOperand(node, false);
      case Op::Max: return chooseOperand(node, true);
      case Op::Rem:
      case Op::FloorMod: return ofRemainder(node);
      default: return node;
    }
  }

  // Of an op that gives its lesser or its greater operand.
  [[nodiscard]] Expr chooseOperand(const Expr& node, bool greater) const {
    const Range a = ranges_.of(node[0]);
    const Range b = ranges_.of(node[1]);
    if (a.high <= b.low) return node[greater ? 1 : 0];
    return b.high <= a.low ? node[greater ? 0 : 1] : node;
  }

  [[nodiscard]] Expr ofRemainder(const Expr& node) const {
    const Range dividend = ranges_.of(node[0]);
    return dividend.low >= 0 && dividend.high < ranges_.of(node[1]).low ? node[0] : node;
  }

  Ranges ranges_;
};

Kernel removeGuards(const Kernel& kernel, const Faults& faults) {
  if (faults.has(kKeepAllGuards)) return kernel;
  return withSimplifiedBody(kernel, GuardRemover(kernel, faults).simplify(kernel.body));
}

}  // namespace

const Pass kRemoveGuards{"remove-guards", removeGuards, nullptr, kFaults};

}  // namespace tilefuzz::compiler
