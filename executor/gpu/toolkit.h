// Finds the CUDA Toolkit's programs.
#pragma once

#include <string>

#include "executor/gpu/gpu.h"

namespace tilefuzz::executor::gpu {

// `name` is a path, or a program on PATH, in $CUDA_HOME/bin or in /usr/local/cuda/bin.
[[nodiscard]] Result<std::string> findTool(const std::string& name);
[[nodiscard]] Result<ToolInfo> describeTool(const std::string& name);

}  // namespace tilefuzz::executor::gpu
