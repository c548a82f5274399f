#include "compiler/analysis/speculation.h"

#include <algorithm>
#include <span>

#include "ir/rewrite.h"

namespace tilefuzz::compiler {

using namespace ir;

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

}  // namespace tilefuzz::compiler
