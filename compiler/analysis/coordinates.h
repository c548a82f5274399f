// Where the elements of a place lie in the buffer behind it, as expressions.
#pragma once

#include <unordered_map>
#include <vector>

#include "compiler/analysis/splitter.h"

namespace tilefuzz::compiler {

// `i32` if that holds every value of the integer's type, else `i64`.
[[nodiscard]] ElementType indexTypeOf(const ir::Expr& integer);

class Coordinates {
 public:
  // Returns the view with its offsets bound, so that they keep their values for later accesses.
  [[nodiscard]] ir::Stmt declare(const ir::Stmt& view, Splitter& splitter);

  // An integer for each axis of the buffer, which broadcasts to the shape of the place. The parts
  // of the place are repeated in them.
  [[nodiscard]] std::vector<ir::Expr> of(const ir::Expr& place) const;

 private:
  [[nodiscard]] std::vector<ir::Expr> follow(const ir::Expr& place, std::vector<ir::Expr> at,
                                             bool outermost) const;

  std::unordered_map<ir::Variable, ir::Expr> views_;
};

}  // namespace tilefuzz::compiler
