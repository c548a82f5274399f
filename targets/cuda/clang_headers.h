// Clang spends four fifths of a small compilation on CUDA's headers. This spares it most of that.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "process/descriptor.h"

namespace tilefuzz::targets::cuda {

class ClangHeaders {
 public:
  using Flags = std::vector<std::string>;

  // The flags, and more that leave out what no printed kernel uses. Where these flags have come
  // before, they also name precompiled headers, which last as long as this object.
  [[nodiscard]] Flags shorten(const std::string& clang, Flags flags);

 private:
  std::map<Flags, int> sightings_;
  std::map<Flags, process::MemoryFile> precompiled_;
};

}  // namespace tilefuzz::targets::cuda
