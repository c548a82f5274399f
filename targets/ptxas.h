// ptxas and nvdisasm from NVIDIA's own packages on PyPI, and the option that sets ptxas's level.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "diagnostic/error.h"

namespace tilefuzz::targets {

// A program's option, so that it reaches a GPU wherever the program does.
inline constexpr std::string_view kPtxasLevelOption = "ptxas.level";
inline constexpr int kHighestPtxasLevel = 3;

// Nothing if the value is no level of `ptxas -O`.
[[nodiscard]] std::optional<int> parsePtxasLevel(std::string_view value);

// Gives its path. A release with two numbers, such as 12.8, means the last of its patches.
[[nodiscard]] Result<std::string> installPtxas(const std::string& release);

// Gives its path. It reads the code of any release of ptxas up to its own.
[[nodiscard]] Result<std::string> installNvdisasm();

// The packages that have ptxas, between them from CUDA 12.0 on.
[[nodiscard]] std::vector<std::string> ptxasPackages();

}  // namespace tilefuzz::targets
