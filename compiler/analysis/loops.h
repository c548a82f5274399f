// Counted loops as a number of iterations, and what it costs to copy their bodies.
#pragma once

#include <optional>
#include <vector>

#include "ir/node.h"

namespace tilefuzz::compiler {

// Nothing unless the bounds and the step are literals.
[[nodiscard]] std::optional<Integer> constantTrips(const ir::Stmt& loop);

// Roughly the nodes that a copy adds, where a tile statement counts for many. A statement that
// declares shared memory costs more than any pass will spend.
[[nodiscard]] int copyCost(const ir::Stmt& statement);

// The iterations of a `for`, numbered from 0 in `i64`, where none of this arithmetic overflows.
class Iterations {
 public:
  // A constant step, at most 32 bits, and no pipeline that a later pass must recognise.
  [[nodiscard]] static bool canNumber(const ir::Stmt& loop);

  // Appends the statements that evaluate the bounds.
  Iterations(const ir::Stmt& loop, std::vector<ir::Stmt>& before);

  // An expression for how many there are.
  [[nodiscard]] const ir::Expr& count() const { return count_; }
  // A statement of the loop's body as it runs in that iteration.
  [[nodiscard]] ir::Stmt at(const ir::Expr& iteration, const ir::Stmt& body) const;

 private:
  ir::Variable counter_;
  ir::Expr step_;
  ir::Expr from_;
  ir::Expr count_;
};

[[nodiscard]] ir::Expr i64(Integer value);

}  // namespace tilefuzz::compiler
