// How much work one call of ptxas, and one compilation, is made to serve.
#pragma once

#include <optional>

namespace tilefuzz::triage {

struct Batching {
  int size = 32;              // The most programs in a batch. No verdict depends on it.
  std::optional<int> inputs;  // For each program, its own included.

  // A run costs next to nothing on a GPU, and on the simulator a good part of a new program.
  [[nodiscard]] int inputsWith(bool gpu) const { return inputs.value_or(gpu ? 3 : 1); }
};

}  // namespace tilefuzz::triage
