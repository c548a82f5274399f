// Tells a bug of ptxas from one of the PTX, by assembling the same PTX at lower levels.
#pragma once

#include <vector>

#include "triage/bench.h"

namespace tilefuzz::triage {

// What the GPU made of each level of `ptxas -O` that was tried. Both are in rising order.
struct PtxasLevels {
  std::vector<int> wrong;
  std::vector<int> right;
  bool vouched = false;  // The simulator finds the PTX right.
  // It fails in the very same way each time, and blame finds that it needs no pass. Asked only if
  // not `vouched`.
  bool steady = false;

  // A race in the PTX may show in fast code alone, but it seldom gives one result each time.
  [[nodiscard]] bool convict() const {
    return !wrong.empty() && !right.empty() && (vouched || steady);
  }
};

// For a failure to which only the GPU objects. No level is tried if the PTX is seen to be wrong.
[[nodiscard]] PtxasLevels tryPtxasLevels(Bench& bench, const Case& failure);

}  // namespace tilefuzz::triage
