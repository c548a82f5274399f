// Statements that a pass puts in front of the one that it is lowering.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ir/kernel.h"

namespace tilefuzz::compiler {

class Sequence {
 public:
  void add(ir::Stmt statement) { statements_.push_back(std::move(statement)); }
  // Adds a declaration, and returns a reference to its variable.
  ir::Expr declare(const ir::Stmt& declaration);
  // A name for the value as it is now. What cannot change is its own name.
  ir::Expr bind(std::string name, const ir::Expr& value);
  // A new shared buffer that holds a copy of the tile.
  ir::Expr stage(std::string name, const ir::Expr& tile);
  // The statements so far as a block, which leaves this empty.
  ir::Stmt take();

 private:
  std::vector<ir::Stmt> statements_;
};

// Rewrites the nodes of each tile statement from the bottom up. `lower` may add statements, which
// go before that one. That is sound after isolate-tiles, where only the top of a tile statement
// has an effect and no condition holds a tile.
[[nodiscard]] ir::Kernel lowerTileNodes(
    const ir::Kernel& kernel, const std::function<ir::Node(const ir::Node&, Sequence&)>& lower);

// The same node, computed or stored in this layout.
[[nodiscard]] ir::Node withLayout(const ir::Node& node, ir::Layout layout);
// An index that takes `part` on one axis, and all of the others.
[[nodiscard]] ir::Expr indexAxis(const ir::Expr& base, int axis, const ir::Expr& part);
// Each element's coordinate on one axis, as a tile that broadcasts to `shape`.
[[nodiscard]] ir::Expr coordinateTile(const ir::Shape& shape, int axis);

}  // namespace tilefuzz::compiler
