// The passes in their order, and the running of them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "compiler/pass.h"

namespace tilefuzz::compiler {

// The names under which LLVM's optimiser, and that of its code generator, are switched off like
// passes.
inline constexpr std::string_view kLlvm = "llvm";
inline constexpr std::string_view kNvptx = "nvptx";

[[nodiscard]] std::span<const Pass* const> allPasses();

struct Lowered {
  ir::Kernel kernel;
  std::vector<std::string> changedBy;
  ir::Kernel sourceLevel;  // Before `aggregate-atomics`, the first pass to write lowered ops.
  ir::Node tileLevel;      // The body before `lower-tiles`.
};

[[nodiscard]] Judged<Lowered> runAllPasses(const ir::Kernel& kernel, const Options& options);

}  // namespace tilefuzz::compiler
