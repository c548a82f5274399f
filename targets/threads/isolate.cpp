#include "targets/threads/isolate.h"

#include <algorithm>
#include <set>

#include "compiler/analysis/splitter.h"
#include "ir/build.h"
#include "ir/rewrite.h"
#include "targets/threads/padding.h"

namespace tilefuzz::targets::threads {
namespace {

using namespace ir;
using compiler::Splitter;

bool usesTiles(const Stmt& function) {
  const auto isTile = [](const Variable& argument) { return argument.type().isTile(); };
  return contains(function, &Node::holdsTile) ||
         std::ranges::any_of(function.variable().arguments(), isTile);
}

Expr inlined(const Stmt& original, const Expr& call, Splitter& splitter) {
  const Stmt function = freshCopy(original);
  std::map<Variable, Node> values;
  for (const Variable& argument : function.variable().arguments())
    values.emplace(argument, splitter.bind(argument.name(), call[values.size()]));
  const Stmt instance = substitute(function, values);
  if (instance[0].size() != 0) splitter.emit(instance[0]);
  return instance[1];
}

Kernel inlineTileFunctions(const Kernel& kernel) {
  std::set<Variable> doomed;
  for (const Stmt& function : kernel.functions)
    if (usesTiles(function)) doomed.insert(function.variable());
  const auto isDoomed = [&](const Node& node) { return doomed.contains(node.variable()); };
  const auto expand = [&](const Node& node, Splitter& splitter) -> std::optional<Node> {
    if (node.is(Op::Eval) && isDoomed(node[0])) return let("unused", node[0]);
    if (!isDoomed(node)) return std::nullopt;
    return inlined(kernel.function(node.variable()), splitter.splitOperands(node), splitter);
  };
  Kernel result = kernel;
  while (contains(result.body, isDoomed)) result.body = Splitter::run(result.body, expand);
  std::erase_if(result.functions, isDoomed);
  return result;
}

class Isolator {
 public:
  explicit Isolator(const Kernel& kernel) : padded_(kernel) {}

  std::optional<Node> expand(const Node& node, Splitter& splitter) {
    if (node.isStatement()) {
      enter(node);
      return std::nullopt;
    }
    const std::string_view name = &node == staying_ ? "" : nameFor(node);
    if (name.empty()) return std::nullopt;
    return splitter.bind(std::string(name), splitter.splitOperands(node));
  }

 private:
  void enter(const Stmt& statement) {
    const bool keepsFirst =
        statement.is(Op::Let) || statement.is(Op::Eval) || statement.info().rule == Rule::Assign;
    staying_ = keepsFirst ? &statement[0] : nullptr;
    const auto touchesPadding = [&](const Node& operand) {
      return !operand.isStatement() &&
             contains(operand, [&](const Node& node) { return padded_.has(node); });
    };
    bindsAtomics_ =
        statement.holdsTile() || std::ranges::any_of(statement.operands(), touchesPadding);
  }

  // Empty for what needs no statement of its own.
  [[nodiscard]] std::string_view nameFor(const Expr& expr) const {
    if (expr.is(Op::Dot)) return "product";
    if (needsLoop(expr)) return expr.info().rule == Rule::Scan ? "scanned" : "reduced";
    if (isAtomic(expr.op()) && bindsAtomics_) return "old";
    return expr.is(Op::Index) && expr.type().isScalar() ? "element" : "";
  }

  PaddedPlaces padded_;
  const Node* staying_ = nullptr;  // The value of a `let`, a dropped atomic, or a target.
  bool bindsAtomics_ = false;
};

}  // namespace

bool needsLoop(const Expr& expr) {
  const Rule rule = expr.info().rule;
  return rule == Rule::Reduce || rule == Rule::Scan || rule == Rule::Dot;
}

bool canChange(const Expr& value) {
  return contains(value, [](const Node& node) {
    if (node.type().isPlace()) return node.type().access != launch::Access::In;
    return node.is(Op::Ref) && node.variable().role() == Role::Var;
  });
}

Kernel isolateTiles(const Kernel& kernel) {
  const Kernel flat = inlineTileFunctions(kernel);
  Isolator isolator(flat);
  return flat.withBody(Splitter::run(flat.body, [&](const Node& node, Splitter& splitter) {
    return isolator.expand(node, splitter);
  }));
}

}  // namespace tilefuzz::targets::threads
