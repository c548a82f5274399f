// Splits statements, for passes that need to put statements where an expression stands.
//
// What is emitted runs just before the statement at hand. The order of evaluation is kept: earlier
// operands that could tell the difference are bound first, a lazy op whose arm emits something
// becomes a branch, and what a `while` condition emits runs again after each iteration.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "ir/node.h"

namespace tilefuzz::compiler {

class Splitter {
 public:
  // Sees each statement and expression on the way down. What it returns replaces the subtree.
  using Expand = std::function<std::optional<ir::Node>(const ir::Node&, Splitter&)>;

  // A value, and the statements that must run first.
  struct Arm {
    ir::Stmt before;
    ir::Expr value;
  };

  // A lazy op, read as a ternary.
  struct Choice {
    ir::Expr condition;
    Arm then;
    Arm otherwise;

    [[nodiscard]] bool needsStatements() const {
      return then.before.size() + otherwise.before.size() != 0;
    }
  };

  [[nodiscard]] static ir::Stmt run(const ir::Stmt& block, Expand expand);

  // The node over its expanded operands, all of which count as evaluated.
  [[nodiscard]] ir::Node splitOperands(const ir::Node& node);
  [[nodiscard]] Choice splitChoice(const ir::Expr& lazy);

  void emit(const ir::Stmt& statement) { emitted_.push_back(statement); }
  // Each of these evaluates something now, and returns what stands for the result.
  [[nodiscard]] ir::Expr bind(std::string name, const ir::Expr& value);
  [[nodiscard]] ir::Expr branch(const Choice& choice);
  // Evaluates only what touches memory, so the result may be repeated. A place stays a place.
  [[nodiscard]] ir::Node pin(const ir::Node& node);

 private:
  explicit Splitter(Expand expand) : expand_(std::move(expand)) {}

  ir::Node split(const ir::Node& node);
  ir::Expr splitLazy(const ir::Expr& lazy);
  ir::Stmt splitUpdate(const ir::Stmt& update, const ir::Expr& place, const Arm& value);
  ir::Stmt splitWhile(const ir::Stmt& loop);
  ir::Stmt splitBlock(const ir::Stmt& block);
  Arm isolate(const ir::Node& node);

  Expand expand_;
  std::vector<ir::Stmt> emitted_;
};

}  // namespace tilefuzz::compiler
