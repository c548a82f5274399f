#include "compiler/analysis/editing.h"

#include <algorithm>

#include "ir/build.h"

namespace tilefuzz::compiler {

using namespace ir;

namespace {

bool writesOneCellForBlock(const Node& node) {
  if (!node.isStatement() || !node.holdsTile()) return false;
  const Node& access = node.is(Op::Eval) ? node[0] : node;
  return isAccess(access) && access[0].shape().empty();
}

Node withTileTarget(const Node& node) {
  if (node.is(Op::Eval)) return node.withOperand(0, withTileTarget(node[0]));
  if (!isAccess(node)) return node;
  return node.withOperand(0, node[0].withOperand(1, slice(node[0][1], 1)));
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

bool isWorthNaming(const Node& node) {
  if (!node.type().isValue() || isAtom(node) || writesMemory(node)) return false;
  if (!node.holdsTile()) return true;
  return node.effects() == Effects::Pure && !node.is(Op::Index) &&
         contains(node, [](const Node& part) { return part.is(Op::Ref) && part.holdsTile(); });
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
  return writesOneCellForBlock(original) && !changed.holdsTile() ? withTileTarget(changed)
                                                                 : changed;
}

Node rewriteKeepingLevels(const Node& node, const After& after) {
  return rewrite(node, after, [&](const Node& original) -> std::optional<Node> {
    if (!writesOneCellForBlock(original)) return std::nullopt;
    return keepLevel(original, rewrite(original, after));
  });
}

Kernel withSimplifiedBody(const Kernel& kernel, const Stmt& body) {
  if (body.type().isValid()) return kernel.withBody(body);
  return kernel.withBody(rewrite(body, [](const Node& node) {
    return node.is(Op::For) && node[2].integer() == 0 ? Stmt() : node;
  }));
}

}  // namespace tilefuzz::compiler
