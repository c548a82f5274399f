// Runs code on the simulator, on the GPU or on both, and makes one verdict of what they say.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "executor/executor.h"
#include "triage/outcome.h"

namespace tilefuzz::triage {

// Judges the arguments that one run left.
using Check = std::function<Judgement(const std::vector<launch::Argument>&)>;

struct Conditions {
  bool spareGpu = false;   // Leave it out where the simulator can judge.
  int gpuTries = 1;        // While it matches.
  int64_t rightSteps = 0;  // What the interpreter took, if it ran.
  std::optional<int> ptxasLevel;
  bool gpuMatched = false;  // In a batch, so it need not run again.
};

struct Executors {
  // At least one is not null. The first is `sim`, or `pipes`.
  std::unique_ptr<executor::Executor> simulator;
  std::unique_ptr<executor::Executor> gpu;
  int64_t stepLimit = 0;  // The simulator's.

  // "sim", "gpu", "sim and gpu" or "pipes".
  [[nodiscard]] std::string names() const;

  [[nodiscard]] int newestChip() const;

  // It is a `match` only if one of them judged the code, and neither objects.
  [[nodiscard]] Outcome run(const Source& code, const launch::Launch& launch, const Check& check,
                            const Conditions& conditions = {}) const;

  // For code whose right answer nobody knows: each run must agree with the first, whose arguments
  // are left in `result`.
  [[nodiscard]] Outcome runUnknown(const Source& code, const launch::Launch& launch,
                                   std::vector<launch::Argument>& result) const;
};

}  // namespace tilefuzz::triage
