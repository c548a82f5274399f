// The front half of the compiler: passes from source programs to source programs.
//
// After them no call, record, lazy op or padding is left. All but the first two expect calls and
// records to be gone. Their programs differ from the language in two ways: they may compute an
// undefined value that nothing uses, and the last pass brings in ops on the lanes of a warp.
#pragma once

#include <span>

#include "compiler/pass.h"

namespace tilefuzz::compiler {

extern const Pass kInlineCalls;
extern const Pass kSplitRecords;
extern const Pass kInlineLets;
extern const Pass kGuardBounds;
extern const Pass kFlattenLoops;
extern const Pass kUnrollLoops;
extern const Pass kFoldConstants;
extern const Pass kSimplifyAlgebra;
extern const Pass kRemoveGuards;
extern const Pass kHoistBranches;
extern const Pass kMergeBranches;
extern const Pass kHoistInvariants;
extern const Pass kEliminateCommon;
extern const Pass kRemoveDeadCode;
extern const Pass kLowerTernaries;
extern const Pass kAggregateAtomics;

// In the order in which they run.
[[nodiscard]] std::span<const Pass* const> sourcePasses();

}  // namespace tilefuzz::compiler
