#include "compiler/coverage.h"

#include <algorithm>
#include <span>

#include "compiler/pipeline.h"
#include "ir/printer.h"

// Clang gives each branch in the passes' source a byte of this section, and clears it when the
// branch is taken. The linker names the section's ends.
extern uint8_t firstBranch[] asm("__start___llvm_prf_cnts");
extern uint8_t pastLastBranch[] asm("__stop___llvm_prf_cnts");

namespace tilefuzz::compiler {

uint32_t branchCount() { return pastLastBranch - firstBranch; }

Judged<Coverage> cover(const ir::Kernel& kernel, const Options& options) {
  const std::span<uint8_t> untaken(firstBranch, branchCount());
  std::ranges::fill(untaken, UINT8_MAX);
  const Judged<Lowered> lowered = runAllPasses(kernel, options);
  if (!lowered) return std::unexpected(lowered.error());
  Coverage coverage;
  for (uint32_t branch = 0; branch < untaken.size(); ++branch)
    if (untaken[branch] == 0) coverage.branches.push_back(branch);
  coverage.loweredNodes = ir::countNodes(lowered->kernel);
  if (lowered->sourceLevel.body != kernel.body)
    coverage.optimised = ir::print(lowered->sourceLevel);
  return coverage;
}

}  // namespace tilefuzz::compiler
