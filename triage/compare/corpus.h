// Compares two compilers over many programs.
#pragma once

#include <functional>

#include "triage/compare/gauge.h"

namespace tilefuzz::triage::compare {

struct Plan {
  Setup base;
  Setup head;
  Instruments instruments;
};

// What became of one program.
struct Row {
  int64_t position = 0;
  // Of each side: why it has no code, or else what the simulator says of that code.
  Judgement base;
  Judgement head;
  std::optional<Comparison> comparison;  // If both have code.

  // The base compiles it, to code that is not seen to be wrong, and the head does not.
  [[nodiscard]] bool broken() const;
};

struct Corpus {
  int64_t count = 0;
  // Runs in the workers, and is given the base.
  std::function<ir::Kernel(int64_t position, const targets::Target&)> programAt;
  bool thorough = false;  // As for `Gauge::count`.
};

// Workers compile and count, and this process alone times. `onRow` hears of the programs in their
// order, and may return false to stop.
[[nodiscard]] Result<void> compareAll(const Plan& plan, const Corpus& corpus, int jobs,
                                      const std::function<bool(Row)>& onRow);

}  // namespace tilefuzz::triage::compare
