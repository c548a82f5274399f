// Gives padded buffers their meaning with guards.
//
//   x = a[i];   =>   x = i >= 0 && i < 8 ? a[i] : 0;
#pragma once

#include <unordered_set>

#include "ir/kernel.h"

namespace tilefuzz::targets::threads {

// The padded parameters, and all views of them.
class PaddedPlaces {
 public:
  explicit PaddedPlaces(const ir::Kernel& kernel);

  // False for a node that is no place.
  [[nodiscard]] bool has(const ir::Node& place) const;

 private:
  std::unordered_set<ir::Variable> names_;
};

// The sum of two integers of any types, as an index. If it `mayLeave` its buffer, no value of
// either makes it overflow, or wrap back inside.
[[nodiscard]] ir::Expr shifted(const ir::Expr& offset, const ir::Expr& position, bool mayLeave);

// Takes a program at the scalar level, in which no operand of a padded access holds an atomic.
// The views of padded buffers go, and unless `keepViews`, all others too.
[[nodiscard]] ir::Kernel guardPadding(const ir::Kernel& kernel, bool keepViews);

}  // namespace tilefuzz::targets::threads
