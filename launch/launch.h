// Everything that an executor needs to run one kernel once.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "launch/binding.h"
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
  std::vector<Argument> arguments;
  // One for each parameter of the entry. Without them, its parameters are the arguments in order.
  std::optional<std::vector<Binding>> bindings;
};

}  // namespace tilefuzz::launch
