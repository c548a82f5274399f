// The passes in their order, and the running of them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "compiler/pass.h"

namespace tilefuzz::compiler {

// The name under which LLVM's optimiser is switched off like a pass.
inline constexpr std::string_view kLlvm = "llvm";

[[nodiscard]] std::span<const Pass* const> allPasses();

struct Lowered {
  ir::Kernel kernel;
  std::vector<std::string> changedBy;
};

[[nodiscard]] Judged<Lowered> runAllPasses(const ir::Kernel& kernel, const Options& options);

}  // namespace tilefuzz::compiler
