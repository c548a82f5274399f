// One element of a tile or a place, as a scalar expression.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "ir/kernel.h"
#include "targets/threads/padding.h"

namespace tilefuzz::targets::threads {

// An i32 for each axis.
using Point = std::vector<ir::Expr>;

// Statements in the making.
class Body {
 public:
  void add(const ir::Stmt& statement) { statements_.push_back(statement); }
  // Adds a declaration, and gives a reference to its variable.
  ir::Expr declare(const ir::Stmt& declaration);
  // What may be repeated in place of the value.
  ir::Expr bind(std::string name, const ir::Expr& value);
  // The point at a position in row order.
  Point pointAt(const ir::Expr& position, const ir::Shape& shape);

  [[nodiscard]] ir::Stmt block() const;

 private:
  std::vector<ir::Stmt> statements_;
};

class Elements {
 public:
  explicit Elements(const ir::Kernel& kernel) : padded_(kernel) {}

  // From now on the tile variable stands for this expression, or lives in this shared buffer.
  void define(const ir::Variable& tile, const ir::Expr& meaning);
  [[nodiscard]] const ir::Expr& meaningOf(const ir::Expr& tile) const {
    return meanings_.at(tile.variable());
  }

  // The node must need no loop. It is broadcast to the rank of `wider`, and the coordinates that
  // it uses several times are bound in `body`.
  [[nodiscard]] ir::Expr valueAt(const ir::Expr& value, const Point& wider, Body& body) const;
  // Of a place, or of a target in a `var` tile.
  [[nodiscard]] ir::Expr cellAt(const ir::Expr& place, const Point& point, Body& body) const;
  // Of a load, a store or an atomic.
  [[nodiscard]] ir::Node accessAt(const ir::Node& access, const Point& point, Body& body) const;

  // The nodes that computing one element takes.
  [[nodiscard]] int costOf(const ir::Node& node) const;

 private:
  // The point in the base of an Index that a point in its result comes from.
  [[nodiscard]] Point follow(const ir::Expr& indexed, const Point& point, Body& body) const;

  PaddedPlaces padded_;
  std::unordered_map<ir::Variable, ir::Expr> meanings_;
};

}  // namespace tilefuzz::targets::threads
