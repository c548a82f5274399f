#include "ir/uniformity.h"

#include <algorithm>

#include "ir/indexing.h"

namespace tilefuzz::ir {

bool variesByItself(const Node& node) {
  if (node.is(Op::Thread)) return true;
  if (!node.type().isScalar() || !hasAny(node.info().effects, Effects::Read)) return false;
  return node[0].type().access != launch::Access::In;
}

Uniformity::Uniformity(const Kernel& kernel, Test varies) : varies_(std::move(varies)) {
  // A loop can carry variation backwards, so repeat until nothing is added.
  size_t known = 0;
  do {
    known = varying_.size();
    spread(kernel.body, true);
  } while (varying_.size() != known);
}

bool Uniformity::hasUniformCondition(const Stmt& control) const {
  return std::ranges::all_of(control.operands(), [&](const Node& operand) {
    return operand.isStatement() || isUniform(operand);
  });
}

const Node* Uniformity::findVarying(const Node& expr) const {
  if (expr.is(Op::Ref) ? varying_.contains(expr.variable()) : varies_(expr)) return &expr;
  for (const Node& operand : expr.operands())
    if (const Node* found = findVarying(operand)) return found;
  return nullptr;
}

void Uniformity::spread(const Stmt& statement, bool underUniformConditions) {
  const bool uniform = underUniformConditions && hasUniformCondition(statement);
  if (!uniform && statement.declares()) varying_.insert(statement.variable());
  if (!uniform && statement.info().rule == Rule::Assign && !statement[0].type().isPlace())
    varying_.insert(baseOf(statement[0]));
  for (const Node& operand : statement.operands())
    if (operand.isStatement()) spread(operand, uniform);
}

}  // namespace tilefuzz::ir
