// One thread's share of a tile, as scalar expressions. Internal to lower-tiles.
#pragma once

#include <map>
#include <vector>

#include "compiler/lowering/layouts.h"
#include "compiler/lowering/sequence.h"

namespace tilefuzz::compiler {

// Bounds the code for one tile, which is unrolled over its registers.
inline constexpr int64_t kMaxRegisters = 1024;

// A scalar is a fragment with one register.
struct Fragment {
  // All registers start as zero.
  explicit Fragment(const ir::Type& type);

  // Its value at a coordinate of a tile that it is broadcast to.
  [[nodiscard]] const ir::Expr& at(const ir::Shape& coordinate) const;
  // Whether the register holds padding in every thread.
  [[nodiscard]] bool isDead(int64_t position) const;

  ir::Shape shape;
  Registers registers;
  std::vector<ir::Expr> values;
};

// Bool expressions, which fold what is constant.
[[nodiscard]] ir::Expr both(const ir::Expr& a, const ir::Expr& b);
[[nodiscard]] ir::Expr choose(const ir::Expr& condition, const ir::Expr& a, const ir::Expr& b);
[[nodiscard]] ir::Stmt onlyIf(const ir::Expr& condition, const ir::Stmt& statement);

// What follows from the thread id. Each value is computed once, at the top of the kernel.
class ThreadCoordinates {
 public:
  explicit ThreadCoordinates(int threads) : threads_(threads) {}

  // What the thread adds to the coordinates of its registers on an axis.
  ir::Expr offset(const ir::Layout& layout, int axis);
  // Whether a register's element lies within the extent of one axis, or of all.
  ir::Expr isInside(const ir::Layout& layout, const ir::Shape& shape, const ir::Shape& coordinate,
                    int axis);
  ir::Expr isInside(const ir::Layout& layout, const ir::Shape& shape, const ir::Shape& coordinate);
  // Whether this is the first of the threads that hold the same elements.
  [[nodiscard]] ir::Expr isOwner(const ir::Layout& layout) const;

  ir::Stmt takeDeclarations() { return declarations_.take(); }

 private:
  int threads_;
  std::map<std::vector<int>, ir::Expr> offsets_;
  Sequence declarations_;
};

}  // namespace tilefuzz::compiler
