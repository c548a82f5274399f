// Releases of ptxas, from NVIDIA's own packages on PyPI.
#pragma once

#include <string>
#include <vector>

#include "diagnostic/error.h"

namespace tilefuzz::targets {

// Gives its path. A release with two numbers, such as 12.8, means the last of its patches.
[[nodiscard]] Result<std::string> installPtxas(const std::string& release);

// The packages that have it, between them from CUDA 12.0 on.
[[nodiscard]] std::vector<std::string> ptxasPackages();

}  // namespace tilefuzz::targets
