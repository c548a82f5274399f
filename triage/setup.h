// What the user chose to test and to test it with, and the means to set that up.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "diagnostic/error.h"
#include "executor/gpu/gpu.h"
#include "executor/sim/simulator.h"
#include "triage/judge.h"

namespace tilefuzz::triage {

// `Auto` is `Pipes` for the target pto, `Both` where there is a GPU, and `Sim` elsewhere.
enum class ExecutorChoice : uint8_t { Auto, Sim, Gpu, Both, Pipes };

struct Setup {
  std::string target = "builtin";
  std::vector<std::string> faults;
  targets::Options options;
  std::optional<Source> source;  // A user's own kernel, which is compiled in place of any program.
  ExecutorChoice executor = ExecutorChoice::Auto;
  executor::SimulatorOptions simulator;
  executor::gpu::Options gpu;
};

// What a user's choice means for this target's code. It is an error if it cannot run that.
[[nodiscard]] Result<ExecutorChoice> executorFor(const std::string& target, ExecutorChoice choice);

// Its options have been checked.
[[nodiscard]] Result<std::unique_ptr<targets::Target>> makeTarget(const Setup& setup);
[[nodiscard]] int delayedRunsOf(const Setup& setup);
// The GPU's process belongs to the caller, so make these after a fork and not before.
[[nodiscard]] Result<Executors> makeExecutors(const Setup& setup);
[[nodiscard]] Result<Judge> makeJudge(const Setup& setup);

// Makes `setup` use the ptxas that a path or a version names. A version that the machine lacks
// is installed.
[[nodiscard]] Result<void> choosePtxas(Setup& setup, const std::string& pathOrVersion);

}  // namespace tilefuzz::triage
