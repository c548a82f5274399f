#include "targets/tilelang/signs.h"

#include "ir/rewrite.h"

namespace tilefuzz::targets::tilelang {

using namespace ir;

void Signs::declare(const Stmt& statement) {
  const bool rises = !statement.is(Op::For) || statement[2].integer().value_or(1) > 0;
  if (rises && isNeverNegative(statement[0])) neverNegative_.insert(statement.variable());
  if (statement.is(Op::Let) && !mayBeConstant(statement[0])) varying_.insert(statement.variable());
}

void Signs::declareAxis(const Variable& counter, int64_t extent) {
  neverNegative_.insert(counter);
  if (extent > 1) varying_.insert(counter);
  axes_.emplace(counter, extent);
}

bool Signs::isNeverNegative(const Expr& value) const {
  if (isFloat(value.element())) return false;
  if (!isSigned(value.element()) || value.info().rule == Rule::Id) return true;
  const auto holds = [&](size_t operand) { return isNeverNegative(value[operand]); };
  switch (value.op()) {
    case Op::Literal: return *value.integer() >= 0;
    case Op::Ref: return neverNegative_.contains(value.variable());
    case Op::Cast: return holds(0) && highest(value[0].element()) <= highest(value.element());
    case Op::Abs: return true;
    case Op::Add:
    case Op::Mul:
    case Op::Div:
    case Op::FloorDiv:
    case Op::CeilDiv:
    case Op::Min:
    case Op::Or:
    case Op::Xor: return holds(0) && holds(1);
    case Op::Max:
    case Op::And: return holds(0) || holds(1);
    case Op::Rem:
    case Op::Shl:
    case Op::Shr: return holds(0);
    case Op::FloorMod: return holds(1);
    case Op::Ternary:
    case Op::Select: return holds(1) && holds(2);
    default: return false;
  }
}

bool Signs::mayWrapAround(const Expr& index) const { return reached(index).value_or(-1) < 0; }

bool Signs::mayBeConstant(const Expr& index) const {
  return !contains(index, [&](const Node& node) {
    return node.is(Op::Thread) || node.is(Op::Load) || varying_.contains(node.variable());
  });
}

std::optional<Integer> Signs::reached(const Expr& value) const {
  if (value.is(Op::Literal)) return value.integer();
  if (value.is(Op::Ref) && axes_.contains(value.variable())) return axes_.at(value.variable()) - 1;
  if (value.is(Op::Add) || (value.is(Op::Sub) && value[1].is(Op::Literal))) {
    const std::optional<Integer> left = reached(value[0]);
    const std::optional<Integer> right = reached(value[1]);
    if (left && right) return value.is(Op::Add) ? *left + *right : *left - *right;
  }
  return isNeverNegative(value) ? std::optional<Integer>(0) : std::nullopt;
}

}  // namespace tilefuzz::targets::tilelang
