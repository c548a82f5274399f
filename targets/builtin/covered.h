// A target that can say which of its branches a program takes, in a small part of the time that
// compiling it would cost.
#pragma once

#include "compiler/coverage.h"

namespace tilefuzz::targets {

class Covered {
 public:
  virtual ~Covered() = default;

  // A crash is a verdict, as it is for `Target::compile`.
  [[nodiscard]] virtual Judged<compiler::Coverage> cover(const ir::Kernel& kernel) = 0;
};

}  // namespace tilefuzz::targets
