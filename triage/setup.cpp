#include "triage/setup.h"

#include "executor/gpu/toolkit.h"
#include "executor/pipes/pipes.h"
#include "targets/pto/pto.h"
#include "targets/ptxas.h"

namespace tilefuzz::triage {
namespace {

bool isPto(const std::string& target) {
  return target.substr(0, target.find('@')) == targets::kPtoName;
}

}  // namespace

Result<ExecutorChoice> executorFor(const std::string& target, ExecutorChoice choice) {
  using enum ExecutorChoice;
  if (isPto(target) && (choice == Auto || choice == Pipes)) return Pipes;
  if (isPto(target))
    return failure("ptoas writes C++ for Ascend chips, which only '--executor pipes' runs");
  if (choice != Pipes) return choice;
  return failure("'--executor pipes' runs only the C++ of '--target pto@PATH', and {} writes PTX",
                 target);
}

Result<std::unique_ptr<targets::Target>> makeTarget(const Setup& setup) {
  Result<std::unique_ptr<targets::Target>> target = targets::makeTarget(setup.target, setup.faults);
  if (!target) return target;
  if (const Result<void> valid = (*target)->check(setup.options); !valid)
    return std::unexpected(valid.error());
  if (setup.source)
    if (const Result<void> taken = (*target)->useSource(*setup.source); !taken)
      return std::unexpected(taken.error());
  return target;
}

// Delays cost assembly time, and only hint at the races that the simulator sees directly.
int delayedRunsOf(const Setup& setup) {
  return setup.executor == ExecutorChoice::Gpu ? setup.gpu.delayedRuns : 0;
}

Result<Executors> makeExecutors(const Setup& setup) {
  Executors executors{.stepLimit = setup.simulator.stepLimit};
  if (isPto(setup.target) || setup.executor == ExecutorChoice::Pipes) {
    executors.simulator = executor::makePipes({setup.simulator.stepLimit});
    return executors;
  }
  if (setup.executor != ExecutorChoice::Gpu)
    executors.simulator = executor::makeSimulator(setup.simulator);
  if (setup.executor == ExecutorChoice::Sim) return executors;

  executor::gpu::Options options = setup.gpu;
  options.delayedRuns = delayedRunsOf(setup);
  Result<std::unique_ptr<executor::Executor>> gpu = executor::gpu::makeGpu(options);
  if (gpu)
    executors.gpu = std::move(*gpu);
  else if (setup.executor != ExecutorChoice::Auto)
    return failure("cannot use a GPU: {}\n'--executor sim' needs none", gpu.error().message);
  return executors;
}

Result<Judge> makeJudge(const Setup& setup) {
  Result<std::unique_ptr<targets::Target>> target = makeTarget(setup);
  if (!target) return std::unexpected(target.error());
  Result<Executors> executors = makeExecutors(setup);
  if (!executors) return std::unexpected(executors.error());
  return Judge(std::move(*target), std::move(*executors), setup.options);
}

Result<void> choosePtxas(Setup& setup, const std::string& pathOrVersion) {
  const bool isVersion = pathOrVersion.find_first_not_of("0123456789.") == std::string::npos;
  Result<executor::gpu::ToolInfo> tool =
      executor::gpu::describeTool(isVersion ? setup.gpu.ptxas : pathOrVersion);
  if (isVersion && !(tool && (tool->version + ".").starts_with(pathOrVersion + "."))) {
    const Result<std::string> path = targets::installPtxas(pathOrVersion);
    tool = path ? executor::gpu::describeTool(*path) : std::unexpected(path.error());
  }
  if (!tool) return std::unexpected(tool.error());
  setup.gpu.ptxas = tool->path;
  setup.options.emplace_back(targets::kPtxasOption, tool->version);
  return {};
}

}  // namespace tilefuzz::triage
