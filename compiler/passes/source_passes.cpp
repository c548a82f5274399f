#include "compiler/passes/source_passes.h"

#include <array>

namespace tilefuzz::compiler {

std::span<const Pass* const> sourcePasses() {
  static constexpr std::array kPasses{&kInlineCalls, &kSplitRecords, &kInlineLets, &kGuardBounds,
                                      &kLowerTernaries};
  return kPasses;
}

}  // namespace tilefuzz::compiler
