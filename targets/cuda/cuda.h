// CUDA C++, through NVRTC, nvcc or clang.
#pragma once

#include <memory>
#include <string>

#include "targets/target.h"

namespace tilefuzz::targets {

// `which` is empty or "nvrtc" for this machine's NVRTC, a release of NVRTC, "nvcc", "clang",
// "clang-19" or the like, or the path of an nvcc, a clang or a libnvrtc.
[[nodiscard]] Result<std::unique_ptr<Target>> makeCuda(const std::string& which);

}  // namespace tilefuzz::targets
