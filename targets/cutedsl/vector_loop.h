// Finds the loops whose turns a thread may take all at once.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "targets/cutedsl/expressions.h"

namespace tilefuzz::targets::cutedsl {

struct VectorLoop {
  ir::Variable turn;  // From 0 to `turns`.
  int64_t turns = 0;
  // Each turn stores `value` in `target`. With a combiner, it reduces it into that `var` instead.
  ir::Expr target;
  ir::Expr value;
  std::optional<ir::Op> combiner;
  // A loop for the turn that only some threads take, or an empty block.
  ir::Stmt rest;

  [[nodiscard]] bool varies(const ir::Expr& expr) const;
  [[nodiscard]] ir::Expr atFirstTurn(const ir::Expr& expr) const;
  // How far a place moves along each axis from turn to turn, if that is fixed and not nowhere.
  [[nodiscard]] std::optional<std::vector<int64_t>> stepsOf(const ir::Expr& place,
                                                            const Expressions& expressions) const;
};

[[nodiscard]] std::optional<VectorLoop> asVectorLoop(const ir::Stmt& loop, const ir::Kernel& kernel,
                                                     Expressions& expressions);

}  // namespace tilefuzz::targets::cutedsl
