// What a pass is, and how a fault is planted in one.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/compiler.h"
#include "ir/kernel.h"

namespace tilefuzz::compiler {

// A slip that a pass makes only when asked to. Each stands in the file of its pass.
struct Fault {
  std::string_view name;
  std::string_view description;
  std::string_view needs;
  FaultKind kind = FaultKind::WrongCode;
};

class Faults {
 public:
  Faults() = default;
  explicit Faults(std::vector<std::string> names) : names_(std::move(names)) {}

  // Put it first in its `&&` or `||`. Or the operands before it would give coverage a branch that a
  // compiler with that bug does not have.
  [[nodiscard, gnu::no_profile_instrument_function]] bool has(const Fault& fault) const {
    return std::ranges::find(names_, fault.name) != names_.end();
  }

 private:
  std::vector<std::string> names_;
};

struct Pass {
  std::string_view name;
  // Null where the twin is the only way.
  ir::Kernel (*run)(const ir::Kernel&, const Faults&) = nullptr;
  // For a pass that cannot be left out: the plainest way to do its job. No fault reaches it.
  ir::Kernel (*twin)(const ir::Kernel&) = nullptr;
  std::span<const Fault> faults;
};

}  // namespace tilefuzz::compiler
