// Finds, or installs, the CUDA compiler that stands after `cuda@`.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "diagnostic/error.h"
#include "targets/version.h"

namespace tilefuzz::targets::cuda {

enum class Family : uint8_t { Nvrtc, Nvcc, Clang };

struct Toolchain {
  Family family = Family::Nvrtc;
  std::string path;                      // Of the library or the program.
  std::vector<std::string> searchFlags;  // They say where CUDA's headers are.
  std::string release;
  Version version;
};

// The compiler has built an empty kernel by the time that it is returned.
[[nodiscard]] Result<Toolchain> findToolchain(const std::string& which);

}  // namespace tilefuzz::targets::cuda
