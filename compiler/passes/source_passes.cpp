#include "compiler/passes/source_passes.h"

#include <array>

namespace tilefuzz::compiler {

std::span<const Pass* const> sourcePasses() {
  static constexpr std::array kPasses{
      &kInlineCalls,     &kSplitRecords,   &kInlineLets,     &kGuardBounds,
      &kFlattenLoops,    &kUnrollLoops,    &kFoldConstants,  &kSimplifyAlgebra,
      &kRemoveGuards,    &kHoistBranches,  &kMergeBranches,  &kHoistInvariants,
      &kEliminateCommon, &kRemoveDeadCode, &kLowerTernaries, &kAggregateAtomics};
  return kPasses;
}

}  // namespace tilefuzz::compiler
