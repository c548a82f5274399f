#include "compiler/analysis/speculation.h"

#include <algorithm>
#include <span>

#include "ir/rewrite.h"

namespace tilefuzz::compiler {

using namespace ir;

bool isAlwaysEvaluated(const Node& node, size_t operand) {
  return isLazy(node.op()) ? operand == 0 : !node[operand].is(Op::Block);
}

bool mayTrap(const Node& node) {
  if (node.info().effects != Effects::Pure || node.is(Op::Call)) return true;
  if (node.is(Op::Index))
    return node.type().isValue() &&
           std::ranges::any_of(std::span(node.operands()).subspan(1),
                               [](const Node& part) { return part.info().rule != Rule::Part; });
  const bool divides = node.info().rule == Rule::Integer2 || node.is(Op::Div);
  if (!divides || isFloat(node.element())) return false;
  const Integer divisor = node[1].integer().value_or(0);
  return divisor == 0 || divisor == -1;
}

bool isSpeculable(const Expr& expr) { return !contains(expr, mayTrap); }

bool isAlwaysDefined(const Expr& expr) {
  return !contains(expr, [](const Node& node) {
    if (node.info().rule == Rule::Shift) {
      const Integer count = node[1].integer().value_or(-1);
      return count < 0 || count >= bitWidth(node.element());
    }
    return mayTrap(node) ||
           (node.is(Op::Cast) && isFloat(node[0].element()) && isInteger(node.element()));
  });
}

}  // namespace tilefuzz::compiler
