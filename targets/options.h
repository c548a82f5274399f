// The settings in a program's `options(…)`. Those from the command line are written there too, so
// a repro carries all that it needs.
#pragma once

#include <cstdint>
#include <optional>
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

inline constexpr std::string_view kDefaultArch = "sm_80";

struct OptionInfo {
  // `arch`, or TARGET.NAME. One that ends in a dot stands for all keys that start so.
  std::string key;
  std::string help;
  // What a campaign draws from, evenly. Leaving the option out must be right too.
  std::vector<std::string> values;
  double chance = 0;    // That a campaign gives a program one of them.
  bool closed = false;  // Whether it takes no other value.
};

using OptionTable = std::vector<OptionInfo>;

// Each of `options` replaces the program's own of that key.
[[nodiscard]] ir::Kernel withOptions(ir::Kernel kernel, const Options& options);

// Names a key that is neither a common one, nor in the table, nor meant for another target, or a
// value that its option does not take.
[[nodiscard]] Result<void> checkOptions(const Options& options, std::string_view target,
                                        const OptionTable& table);

// Options for one generated program, which depend on the arguments alone. No chip is newer than
// `newestChip`, such as 90.
[[nodiscard]] Options drawOptions(const OptionTable& table, uint64_t seed, int newestChip);

// 90 for "sm_90" and "sm_90a"; nothing for a text that names no chip.
[[nodiscard]] std::optional<int> chipNumber(std::string_view arch);
// That of a kernel whose options have passed `checkOptions`.
[[nodiscard]] int chipOf(const ir::Kernel& kernel);

}  // namespace tilefuzz::targets
