// Writes a tile program as a `.pto` file, with no synchronisation: that is for ptoas to supply.
#pragma once

#include <string>
#include <vector>

#include "ir/kernel.h"
#include "launch/verdict.h"
#include "targets/pto/writer.h"

namespace tilefuzz::targets::pto {

struct Printed {
  std::string text;
  std::vector<launch::Binding> bindings;
};

// The kernel must lie within the target's capabilities.
[[nodiscard]] Judged<Printed> print(const ir::Kernel& kernel, const Style& style);

}  // namespace tilefuzz::targets::pto
