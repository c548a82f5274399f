// Everything that an executor needs to run one kernel once.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "launch/buffer.h"

namespace tilefuzz::launch {

struct Dim3 {
  int64_t x = 1;
  int64_t y = 1;
  int64_t z = 1;

  [[nodiscard]] int64_t count() const { return x * y * z; }
  bool operator==(const Dim3&) const = default;
};

struct Launch {
  std::string entry;
  Dim3 grid;
  Dim3 block;
  int64_t dynamicSharedBytes = 0;
  std::vector<Argument> arguments;  // In the order of the entry's parameters.
};

}  // namespace tilefuzz::launch
