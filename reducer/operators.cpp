#include "reducer/operators.h"

#include "ir/build.h"
#include "reducer/steps.h"

namespace tilefuzz::reducer {

using ir::Op;

std::vector<Op> plainerThan(Op op) {
  using enum Op;
  if (op == Add || op == Sub || op == Neg || op == Sum || op == Cumsum || op == AtomicAdd)
    return {};
  switch (ir::infoOf(op).rule) {
    case ir::Rule::Numeric1:
    case ir::Rule::Integer1:
    case ir::Rule::Float1: return {Neg};
    case ir::Rule::Numeric2:
    case ir::Rule::Integer2:
    case ir::Rule::Bitwise:
    case ir::Rule::Shift: return {Add, Sub};
    case ir::Rule::Reduce: return {Sum};
    case ir::Rule::Scan: return {Cumsum};
    case ir::Rule::Atomic: return op == AtomicCas ? std::vector<Op>() : std::vector{AtomicAdd};
    default: return {};
  }
}

ir::Kernel usePlainerOperators(const Subject& subject, Edits& edits) {
  return replaceNodes(subject.kernel, edits, [](const ir::Node& node) {
    std::vector<ir::Expr> others;
    for (const Op op : plainerThan(node.op())) {
      others.emplace_back(op, node.operands(), node.attributes());
      // The literal was chosen for the old operator, and may take the new one out of bounds.
      if (node.size() == 2 && node[1].is(Op::Literal) && node[1].integer() != 0)
        others.push_back(others.back().withOperand(1, ir::literal(0, node[1].element())));
    }
    return others;
  });
}

}  // namespace tilefuzz::reducer
