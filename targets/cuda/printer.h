// Writes a program as one CUDA C++ file. A defined program gives a defined C++ program.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/kernel.h"

namespace tilefuzz::targets::cuda {

struct Printed {
  std::string text;
  std::string entry;
  int64_t sharedBytes = 0;
  bool dynamicShared = false;   // Whether the launch must give those bytes.
  std::vector<int> alignments;  // What the text promises of each parameter's address.
};

// The kernel's options choose the style.
[[nodiscard]] Printed printKernel(const ir::Kernel& kernel);

}  // namespace tilefuzz::targets::cuda
