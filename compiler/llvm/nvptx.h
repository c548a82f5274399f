// From thread-level code to PTX, through LLVM. The rest of the compiler sees no LLVM header.
#pragma once

#include <cstdint>
#include <string>

#include "diagnostic/error.h"
#include "ir/kernel.h"

namespace tilefuzz::compiler {

// A larger block of shared memory must be asked for at the launch.
inline constexpr int64_t kMaxStaticSharedBytes = int64_t{48} * 1024;

struct Backend {
  std::string arch;
  int64_t sharedBytes = 0;
  bool optimises = true;
  bool generatorOptimises = true;
  bool stopsAtLlvm = false;
};

struct BackendOutput {
  std::string text;        // PTX, or the module.
  bool optimised = false;  // Whether the optimiser changed the number of instructions.
};

// An error means that LLVM refused the module, which is our bug.
[[nodiscard]] Result<BackendOutput> runBackend(const ir::Kernel& kernel, const Backend& backend);

}  // namespace tilefuzz::compiler
