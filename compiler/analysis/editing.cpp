#include "compiler/analysis/editing.h"

#include <algorithm>

#include "ir/build.h"

namespace tilefuzz::compiler {

using namespace ir;

namespace {

bool writesOneCellForBlock(const Node& node) {
  return node.isStatement() && node.holdsTile() && isAccess(node) && node[0].shape().empty();
}

}  // namespace

bool isControl(const Stmt& statement) {
  return statement.is(Op::If) || statement.is(Op::For) || statement.is(Op::While);
}

bool isAccess(const Node& node) {
  return hasAny(node.info().effects, Effects::Update) && node[0].type().isPlace();
}

bool writesMemory(const Node& node) { return hasAny(node.effects(), Effects::Write); }

bool isAtom(const Expr& expr) {
  return expr.is(Op::Literal) || expr.is(Op::Ref) || expr.info().rule == Rule::Id;
}

bool isFixed(const Expr& expr) {
  return isAtom(expr) && (!expr.is(Op::Ref) || expr.variable().role() != Role::Var);
}

int sizeOf(const Node& node) {
  int size = 1;
  for (const Node& operand : node.operands()) size += sizeOf(operand);
  return size;
}

Expr zeroOf(const Type& type) {
  if (!type.isRecord()) return literal(0, type.element);
  std::vector<Expr> fields;
  for (const Record::Field& field : type.record->fields)
    fields.push_back(literal(0, field.element));
  return makeRecord(type.record, std::move(fields));
}

Node rebuilt(const Node& node, std::vector<Node> operands) {
  if (std::ranges::equal(node.operands(), operands, {}, &Node::identity, &Node::identity))
    return node;
  return node.withOperands(std::move(operands));
}

Stmt keepLevel(const Stmt& original, const Stmt& changed) {
  if (!writesOneCellForBlock(original) || !isAccess(changed) || changed.holdsTile()) return changed;
  const Expr& place = changed[0];
  return changed.withOperand(0, place.withOperand(1, slice(place[1], 1)));
}

Node rewriteKeepingLevels(const Node& node, const After& after) {
  return rewrite(node, after, [&](const Node& original) -> std::optional<Node> {
    if (!writesOneCellForBlock(original)) return std::nullopt;
    return keepLevel(original, rewrite(original, after));
  });
}

}  // namespace tilefuzz::compiler
