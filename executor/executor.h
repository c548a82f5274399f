// What every executor offers: run compiled code once, and say what it left or how it failed.
#pragma once

#include <string_view>
#include <vector>

#include "diagnostic/source.h"
#include "launch/launch.h"
#include "launch/verdict.h"

namespace tilefuzz::executor {

// The arguments after each run, in the order of the launch. An executor that runs a kernel in
// several ways gives one entry for each, and every one of them must be a right answer.
using Runs = std::vector<std::vector<launch::Argument>>;

// The newest chip whose usual code the simulator runs.
inline constexpr int kNewestSimulatedChip = 89;

class Executor {
 public:
  virtual ~Executor() = default;

  // As `--executor` spells it.
  [[nodiscard]] virtual std::string_view name() const = 0;

  // The newest whose code it runs, such as 90.
  [[nodiscard]] virtual int chip() const { return kNewestSimulatedChip; }

  // Code that does not parse, or that does not fit the launch, is `undefined` with the kind
  // "bad-input". Code that the executor cannot judge is `unsupported`.
  [[nodiscard]] virtual Judged<Runs> run(const Source& code, const launch::Launch& launch) = 0;
  // Likewise, at this level of its assembler's optimiser, if it has one.
  [[nodiscard]] virtual Judged<Runs> runAtLevel(const Source& code, const launch::Launch& launch,
                                                int /*level*/) {
    return run(code, launch);
  }
};

}  // namespace tilefuzz::executor
