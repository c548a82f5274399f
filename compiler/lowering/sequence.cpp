#include "compiler/lowering/sequence.h"

#include <utility>

#include "ir/build.h"
#include "ir/rewrite.h"

namespace tilefuzz::compiler {

using namespace ir;

Expr Sequence::declare(const Stmt& declaration) {
  add(declaration);
  return ref(declaration.variable());
}

Expr Sequence::bind(std::string name, const Expr& value) {
  const bool fixed = value.is(Op::Literal) || value.info().rule == Rule::Id ||
                     (value.is(Op::Ref) && value.variable().role() != Role::Var);
  return fixed ? value : declare(let(std::move(name), value));
}

Expr Sequence::stage(std::string name, const Expr& tile) {
  Expr buffer = declare(shared(std::move(name), Type::shared(tile.element(), tile.shape())));
  add(withLayout(assign(buffer, tile), tile.type().layout));
  return buffer;
}

Stmt Sequence::take() { return block(std::exchange(statements_, {})); }

Kernel lowerTileNodes(const Kernel& kernel,
                      const std::function<Node(const Node&, Sequence&)>& lower) {
  return rewrite(kernel, nullptr, [&](const Stmt& statement) -> std::optional<Node> {
    if (!statement.isStatement()) return statement;
    if (!statement.holdsTile()) return std::nullopt;
    Sequence sequence;
    sequence.add(rewrite(statement, [&](const Node& node) { return lower(node, sequence); }));
    return sequence.take();
  });
}

Node withLayout(const Node& node, Layout layout) {
  Attributes attributes = node.attributes();
  attributes.layout = std::move(layout);
  return node.withAttributes(std::move(attributes));
}

Expr indexAxis(const Expr& base, int axis, const Expr& part) {
  std::vector<Expr> parts(base.type().rank(), leaf(Op::All));
  parts[axis] = part;
  return index(base, parts);
}

Expr coordinateTile(const Shape& shape, int axis) {
  Shape column(shape.size() - axis, 1);
  column.front() = shape[axis];
  return column.size() == 1 ? arange(shape[axis]) : reshape(arange(shape[axis]), column);
}

}  // namespace tilefuzz::compiler
