// Pushes a wanted layout down through an expression.
//
// A load or an `arange` can be made in any layout, and elementwise ops, transposes and reshapes
// pass the wish on. A variable, a reduction, an atomic and a product have a layout of their own,
// and get a `convert` where that is not the wanted one.
#pragma once

#include "ir/node.h"

namespace tilefuzz::compiler {

// On its own it makes the plainest choices: one element at a time, in row order.
class LayoutPropagation {
 public:
  explicit LayoutPropagation(int threads) : threads_(threads) {}
  virtual ~LayoutPropagation() = default;

  // The variables in `expr` must have their layouts.
  [[nodiscard]] ir::Expr inLayout(const ir::Expr& expr, const ir::Layout& wanted) const;
  // A store, an atomic or a copy, with its place and operands in this layout.
  [[nodiscard]] ir::Node access(const ir::Node& node, const ir::Layout& layout) const;
  // Likewise, in the layout that suits it.
  [[nodiscard]] ir::Node access(const ir::Node& node) const;
  // An operand that is broadcast to a tile of this shape and layout.
  [[nodiscard]] ir::Expr operand(const ir::Expr& expr, const ir::Shape& shape,
                                 const ir::Layout& layout) const;

  // The layout to compute a tile in, where nothing asks for one.
  [[nodiscard]] virtual ir::Layout choose(const ir::Expr& tile) const;
  [[nodiscard]] virtual ir::Layout chooseForVariable(const ir::Stmt& declaration) const;
  // The layout of a single element, of which every thread holds a copy.
  [[nodiscard]] ir::Layout copies() const;

 protected:
  [[nodiscard]] int threads() const { return threads_; }
  [[nodiscard]] virtual ir::Layout chooseForAccess(const ir::Node& node) const;
  [[nodiscard]] virtual bool canStay(const ir::Expr& tile, const ir::Layout& wanted) const;

 private:
  [[nodiscard]] ir::Expr converted(const ir::Expr& tile, const ir::Layout& wanted) const;
  [[nodiscard]] ir::Expr place(const ir::Expr& node, const ir::Layout& layout) const;

  int threads_;
};

}  // namespace tilefuzz::compiler
