// NVRTC, loaded at run time. It may end the process, so call it from a worker.
#pragma once

#include <string>
#include <vector>

#include "diagnostic/error.h"

namespace tilefuzz::targets::cuda {

struct NvrtcResult {
  std::string status;  // As NVRTC names it, such as "NVRTC_ERROR_COMPILATION". Empty for success.
  std::string log;
  std::string ptx;
};

// It is an error only if the library does not load. A process can use one library.
[[nodiscard]] Result<NvrtcResult> runNvrtc(const std::string& library, const std::string& name,
                                           const std::string& source,
                                           const std::vector<std::string>& flags);

}  // namespace tilefuzz::targets::cuda
