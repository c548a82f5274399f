#include "compiler/lowering/layout_propagation.h"

#include "compiler/lowering/layouts.h"
#include "compiler/lowering/sequence.h"
#include "ir/indexing.h"

namespace tilefuzz::compiler {

using namespace ir;

Layout LayoutPropagation::choose(const Expr& tile) const {
  return blockedLayout(tile.shape(), threads_, 1);
}

Layout LayoutPropagation::chooseForVariable(const Stmt& declaration) const {
  return blockedLayout(declaration.variable().type().shape, threads_, 1);
}

Layout LayoutPropagation::copies() const { return blockedLayout({1}, threads_, 1); }

Layout LayoutPropagation::chooseForAccess(const Node& node) const {
  return blockedLayout(node[0].shape(), threads_, 1);
}

bool LayoutPropagation::canStay(const Expr& tile, const Layout& wanted) const {
  // Threads that hold copies skip an atomic, so they have to be told its result.
  return tile.type().layout == wanted && !isAtomic(tile.op());
}

Expr LayoutPropagation::converted(const Expr& tile, const Layout& wanted) const {
  return canStay(tile, wanted) ? tile : Expr(Op::Convert, {tile}, {.layout = wanted});
}

Expr LayoutPropagation::operand(const Expr& expr, const Shape& shape, const Layout& layout) const {
  const int firstAxis = static_cast<int>(shape.size()) - expr.type().rank();
  return inLayout(expr, projected(layout, expr.shape(), firstAxis));
}

Expr LayoutPropagation::place(const Expr& node, const Layout& layout) const {
  if (!node.is(Op::Index) || !node.holdsTile()) return node;
  const Indexing indexing = analyseIndex(node.operands()).value();
  std::vector<Node> operands = node.operands();
  auto axis = indexing.axes.begin();
  for (size_t i = 1; i < operands.size(); ++i) {
    if (operands[i].is(Op::NewAxis)) continue;
    const int firstAxis = axis++->resultAxis;
    if (operands[i].type().isTile())
      operands[i] = inLayout(operands[i], projected(layout, operands[i].shape(), firstAxis));
  }
  return node.withOperands(std::move(operands));
}

Node LayoutPropagation::access(const Node& node, const Layout& layout) const {
  std::vector<Node> operands = node.operands();
  for (Node& each : operands)
    each = each.type().isPlace() ? place(each, layout) : operand(each, node[0].shape(), layout);
  return withLayout(node.withOperands(std::move(operands)), layout);
}

Node LayoutPropagation::access(const Node& node) const {
  return access(node, chooseForAccess(node));
}

Expr LayoutPropagation::inLayout(const Expr& expr, const Layout& wanted) const {
  if (!expr.holdsTile()) return expr;
  const auto over = [&](std::vector<Node> operands, const Layout& layout) {
    return withLayout(expr.withOperands(std::move(operands)), layout);
  };
  switch (expr.info().rule) {
    case Rule::Ref: return converted(expr, wanted);
    case Rule::Load:
    case Rule::MaskedLoad: return access(expr, wanted);
    case Rule::Atomic: return converted(access(expr), wanted);
    case Rule::Transpose: return over({inLayout(expr[0], permuted(wanted, expr.ints()))}, wanted);
    case Rule::Reshape:
    case Rule::Reinterpret:
      return over({inLayout(expr[0], reshaped(wanted, expr.shape(), expr[0].shape()))}, wanted);
    case Rule::Reduce:
    case Rule::Scan: {
      const Layout own = choose(expr[0]);
      const int axis = static_cast<int>(expr.ints()[0]);
      const Expr result = over({inLayout(expr[0], own)},
                               expr.info().rule == Rule::Scan ? own : withoutAxis(own, axis));
      return result.type().isScalar() ? result : converted(result, wanted);
    }
    default: break;
  }
  if (expr.is(Op::Mma)) {
    const auto [accumulator, a, b] = mmaLayouts(expr.shape(), expr[1].element(), threads_);
    return converted(
        over({inLayout(expr[0], accumulator), inLayout(expr[1], a), inLayout(expr[2], b)},
             accumulator),
        wanted);
  }
  std::vector<Node> operands = expr.operands();
  for (Node& each : operands) each = operand(each, expr.shape(), wanted);
  return over(std::move(operands), wanted);
}

}  // namespace tilefuzz::compiler
