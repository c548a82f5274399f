// The one way to walk a program, and the one way to change it.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "ir/kernel.h"

namespace tilefuzz::ir {

// Calls back for each node in the order of the text, a node before its operands.
void visit(const Node& node, const std::function<void(const Node&)>& callback);
void visit(const Kernel& kernel, const std::function<void(const Node&)>& callback);

[[nodiscard]] bool contains(const Node& node, const std::function<bool(const Node&)>& predicate);
// Whether a node refers to the variable or calls it.
[[nodiscard]] bool uses(const Node& node, const Variable& variable);

using After = std::function<Node(const Node&)>;
using Before = std::function<std::optional<Node>(const Node&)>;

// Rebuilds a tree. `before` sees each node on the way down, and what it returns replaces the whole
// subtree. Otherwise the operands are rewritten, from left to right, and `after` sees the node over
// its new operands. Either may be null. To turn a statement into many or none, return a block.
// What does not change keeps its identity.
[[nodiscard]] Node rewrite(const Node& node, const After& after, const Before& before = nullptr);
// The functions, then the body.
[[nodiscard]] Kernel rewrite(const Kernel& kernel, const After& after,
                             const Before& before = nullptr);

// Replaces references to variables by expressions.
[[nodiscard]] Node substitute(const Node& node, const std::map<Variable, Node>& values);

// A copy that declares new variables, so that it may stand beside the original.
[[nodiscard]] Node freshCopy(const Node& node);

// After declarations have changed type or name: carries each to its uses, and gives each `let`,
// view and counter the type of what it is bound to.
[[nodiscard]] Kernel retype(const Kernel& kernel);

}  // namespace tilefuzz::ir
