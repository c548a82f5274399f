// The values and memory that are in scope, and which of them have yet to reach an output.
#pragma once

#include <cstddef>
#include <vector>

#include "generator/terms.h"

namespace tilefuzz::generator {

// A variable, a field, or a cell of memory that only this thread touches.
struct Named {
  Expr target;
  bool assignable = false;
  bool pending = true;  // Nothing has read what it holds now.
  size_t depth = 0;     // Of the scope that it belongs to.

  [[nodiscard]] Expr value() const { return ir::read(target); }
};

// A buffer or view, or this block's part of one, of which every cell has been written.
struct Memory {
  Variable name;
  Shape shape;               // With run-time extents filled in, and without the axes of `prefix`.
  std::vector<Expr> prefix;  // The indices that lead to this block's part.
  Variable root;             // The buffer under a view.
  bool writable = false;     // No other block touches it, and all threads see the same cells.
  bool pending = false;
  bool hidden = false;  // A read would race with a write that is being generated.
  size_t depth = 0;

  [[nodiscard]] ElementType element() const { return name.type().element; }
  [[nodiscard]] Expr at(const std::vector<Expr>& parts) const;
  [[nodiscard]] Expr whole() const;
};

struct Pool {
  std::vector<Named> values;
  std::vector<Memory> memories;
  std::vector<Expr> expressions;  // Those written so far, to be repeated. Some are out of scope.

  // Takes in what an expression or a simple statement reads and writes. A read settles only what
  // belongs to a scope from `surelyReadFrom` on, since the reader may never run.
  void note(const ir::Node& node, size_t surelyReadFrom);
  // Forgets what belongs to this scope.
  void leave(size_t depth);
  void setHidden(const Variable& root, bool hidden);

  // Whether each name in an expression may be read here.
  [[nodiscard]] bool reaches(const Expr& value) const;
};

}  // namespace tilefuzz::generator
