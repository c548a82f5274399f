// What the text shows about integers: their signs, and whether they vary.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>

#include "ir/node.h"

namespace tilefuzz::targets::tilelang {

class Signs {
 public:
  // Of a `let` or a `for`.
  void declare(const ir::Stmt& statement);
  // Of a T.Parallel.
  void declareAxis(const ir::Variable& counter, int64_t extent);
  [[nodiscard]] bool isAxis(const ir::Variable& counter) const { return axes_.contains(counter); }

  [[nodiscard]] bool isNeverNegative(const ir::Expr& value) const;
  // TileLang counts an index from the end, as Python does, if it can prove it negative.
  [[nodiscard]] bool mayWrapAround(const ir::Expr& index) const;
  // It guards no index that it can simplify to a constant.
  [[nodiscard]] bool mayBeConstant(const ir::Expr& index) const;

 private:
  // A number that the value reaches for some element.
  [[nodiscard]] std::optional<Integer> reached(const ir::Expr& value) const;

  std::set<ir::Variable> neverNegative_;
  std::set<ir::Variable> varying_;
  std::map<ir::Variable, int64_t> axes_;
};

}  // namespace tilefuzz::targets::tilelang
