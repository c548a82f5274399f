#include "ir/rewrite.h"

#include <algorithm>
#include <unordered_map>

namespace tilefuzz::ir {
namespace {

class Retyper {
 public:
  void declare(const Variable& variable) { current_.insert_or_assign(variable, variable); }

  Node operator()(const Node& root) {
    return rewrite(
        root, [&](const Node& node) { return after(node); },
        [&](const Node& node) { return before(node); });
  }

 private:
  // A counter and a function's arguments are in use below the node that declares them.
  std::optional<Node> before(const Node& node) {
    if (node.is(Op::Function))
      for (const Variable& argument : node.variable().arguments()) declare(argument);
    if (!node.is(Op::For)) return std::nullopt;
    const Node from = (*this)(node[0]);
    const Variable counter = node.variable().withType(from.type());
    declare(counter);
    return node.withOperands({from, (*this)(node[1]), (*this)(node[2]), (*this)(node[3])})
        .withVariable(counter);
  }

  Node after(const Node& node) {
    if (node.is(Op::Let) || node.is(Op::View)) {
      const Variable variable = node.variable().withType(node[0].type());
      declare(variable);
      return node.withVariable(variable);
    }
    if (node.declares()) {
      declare(node.variable());
      return node;
    }
    const auto found = current_.find(node.variable());
    return found == current_.end() ? node : node.withVariable(found->second);
  }

  std::unordered_map<Variable, Variable> current_;
};

}  // namespace

void visit(const Node& node, const std::function<void(const Node&)>& callback) {
  callback(node);
  for (const Node& operand : node.operands()) visit(operand, callback);
}

void visit(const Kernel& kernel, const std::function<void(const Node&)>& callback) {
  for (const Node& function : kernel.functions) visit(function, callback);
  visit(kernel.body, callback);
}

bool contains(const Node& node, const std::function<bool(const Node&)>& predicate) {
  return predicate(node) || std::ranges::any_of(node.operands(), [&](const Node& operand) {
           return contains(operand, predicate);
         });
}

bool uses(const Node& node, const Variable& variable) {
  return contains(node, [&](const Node& n) { return n.variable() == variable && !n.declares(); });
}

Node rewrite(const Node& node, const After& after, const Before& before) {
  if (before)
    if (std::optional<Node> replacement = before(node)) return *replacement;
  std::vector<Node> operands;
  for (size_t i = 0; i < node.size(); ++i) {
    Node operand = rewrite(node[i], after, before);
    if (operand.identity() == node[i].identity()) continue;
    if (operands.empty()) operands = node.operands();
    operands[i] = std::move(operand);
  }
  const Node rebuilt = operands.empty() ? node : node.withOperands(std::move(operands));
  return after ? after(rebuilt) : rebuilt;
}

Kernel rewrite(const Kernel& kernel, const After& after, const Before& before) {
  Kernel result = kernel;
  for (Node& function : result.functions) function = rewrite(function, after, before);
  // A function that became an empty block is removed, like any statement.
  std::erase_if(result.functions, [](const Node& function) { return function.is(Op::Block); });
  result.body = rewrite(kernel.body, after, before);
  return result;
}

Node substitute(const Node& node, const std::map<Variable, Node>& values) {
  return rewrite(node, [&](const Node& n) {
    const auto found = n.is(Op::Ref) ? values.find(n.variable()) : values.end();
    return found == values.end() ? n : found->second;
  });
}

Node freshCopy(const Node& node) {
  std::unordered_map<Variable, Variable> twins;
  visit(node, [&](const Node& n) {
    if (n.declares()) twins.emplace(n.variable(), n.variable().twin());
  });
  return rewrite(node, [&](const Node& n) {
    const auto found = twins.find(n.variable());
    return found == twins.end() ? n : n.withVariable(found->second);
  });
}

Kernel retype(const Kernel& kernel) {
  Retyper retyper;
  Kernel result = kernel;
  for (const Parameter& parameter : kernel.parameters) retyper.declare(parameter.variable);
  for (Parameter& parameter : result.parameters) {
    for (Node& extent : parameter.extents) extent = retyper(extent);
    for (Node& stride : parameter.strides) stride = retyper(stride);
  }
  for (Node& function : result.functions) function = retyper(function);
  result.body = retyper(kernel.body);
  return result;
}

}  // namespace tilefuzz::ir
