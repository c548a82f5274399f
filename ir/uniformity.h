// Which values the language counts as uniform: the same in all threads of a block, provably.
#pragma once

#include <functional>
#include <unordered_set>

#include "ir/kernel.h"

namespace tilefuzz::ir {

// Whether the op itself can tell threads apart, whatever its operands are: `thread`, a scalar
// atomic, or a scalar load from anything but an `in` buffer.
[[nodiscard]] bool variesByItself(const Node& node);

class Uniformity {
 public:
  using Test = std::function<bool(const Node&)>;

  // `varies` names the sources of variation, from which it spreads through variables and branches.
  explicit Uniformity(const Kernel& kernel, Test varies = variesByItself);

  // Tiles belong to the block, so they are uniform where their scalar operands are. So are a
  // function's arguments inside it: a function that holds a tile is given only uniform ones.
  [[nodiscard]] bool isUniform(const Node& expr) const { return findVarying(expr) == nullptr; }
  // Whether all threads that reach a branch or loop take the same way through it.
  [[nodiscard]] bool hasUniformCondition(const Stmt& control) const;
  // A node that makes the expression vary, or null.
  [[nodiscard]] const Node* findVarying(const Node& expr) const;

 private:
  void spread(const Stmt& statement, bool underUniformConditions);

  Test varies_;
  std::unordered_set<Variable> varying_;
};

}  // namespace tilefuzz::ir
