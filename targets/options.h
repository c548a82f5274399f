// The settings in a program's `options(…)`. Those from the command line are written there too, so
// a repro carries all that it needs.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "diagnostic/error.h"
#include "ir/kernel.h"

namespace tilefuzz::targets {

// A key is one of the two below, or TARGET.NAME.
using Options = std::vector<std::pair<std::string, std::string>>;

inline constexpr std::string_view kArchOption = "arch";
// The version of the assembler that a finding was made with. A program never names a path to run.
inline constexpr std::string_view kPtxasOption = "ptxas";

// Each of `options` replaces the program's own of that key.
[[nodiscard]] ir::Kernel withOptions(ir::Kernel kernel, const Options& options);

// Names a key that is neither a common one, nor among `known`, nor meant for another target.
[[nodiscard]] Result<void> checkKeys(const Options& options, std::string_view target,
                                     std::vector<std::string_view> known);

}  // namespace tilefuzz::targets
