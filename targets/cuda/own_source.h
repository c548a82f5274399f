// How a user's own kernel is launched: with the program's grid, threads and parameters.
#pragma once

#include <string>

#include "diagnostic/source.h"
#include "targets/target.h"

namespace tilefuzz::targets::cuda {

inline constexpr std::string_view kSharedBytesOption = "cuda.shared_bytes";

// Nothing if the options do not give them.
[[nodiscard]] Result<std::optional<int64_t>> sharedBytesOf(const Options& options);

// The entry is the only kernel of the source, or else the one that is named like the program.
[[nodiscard]] Result<launch::Launch> launchOwn(const Source& source, const std::string& ptx,
                                               const ir::Kernel& kernel);

[[nodiscard]] launch::Launch launchOf(const ir::Kernel& kernel, std::string entry,
                                      int64_t dynamicSharedBytes);

}  // namespace tilefuzz::targets::cuda
