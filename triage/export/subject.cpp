#include "triage/export/subject.h"

#include <fmt/format.h>

#include <algorithm>

#include "triage/describe.h"

namespace tilefuzz::triage {

Result<std::optional<GoodCompiler>> findGoodCompiler(const Setup& setup,
                                                     const std::optional<std::string>& named,
                                                     const ir::Kernel& kernel) {
  if (!named && setup.faults.empty()) return std::nullopt;
  Setup good = setup;
  good.target = named.value_or(setup.target);
  good.faults.clear();
  Result<Judge> judge = makeJudge(good);
  if (!judge) return std::unexpected(judge.error());
  if (const Outcome outcome = judge->examine(kernel).outcome; outcome.verdict() != Verdict::Match)
    return failure("the program does not match on {}{}: {}", good.target,
                   setup.faults.empty() ? "" : " with no fault", headline(outcome.judgement));
  return GoodCompiler{std::move(good), std::move(*judge)};
}

std::string compilerName(const Setup& setup, const Judge& judge) {
  const targets::Identity target = judge.target().identify();
  std::string name = fmt::format("{} {}", target.name, target.version);
  if (setup.faults.empty()) return name;
  return fmt::format("{} (--fault {})", name, fmt::join(setup.faults, " --fault "));
}

bool isForAscend(const Setup& setup) {
  return executorFor(setup.target, ExecutorChoice::Auto).value() == ExecutorChoice::Pipes;
}

std::string archOf(const ir::Kernel& kernel) {
  return kernel.option(targets::kArchOption).value_or(std::string(targets::kDefaultArch));
}

std::string accountOf(const Subject& subject) {
  Judgement judgement = explain(subject.failure.outcome);
  addBlame(judgement, subject.blame);
  return describe(judgement);
}

bool needsGpu(const Case& failure) {
  const std::vector<Opinion>& opinions = failure.outcome.opinions;
  return !opinions.empty() &&
         (opinions.front().executor == "gpu" || !isFinding(opinions.front().judgement.verdict));
}

// The file keeps its options, so the command needs only the compiler and the executor.
std::string replayCommand(const Setup& setup, const Case& failure, const std::string& path) {
  const Setup plain{.target = setup.target, .faults = setup.faults};
  std::string command = commandFor("run", path, plain);
  if (isForAscend(setup)) return command;
  return command + (needsGpu(failure) ? " --executor gpu" : " --executor sim");
}

std::string introduce(const Subject& subject) {
  std::string text = fmt::format("{} gets this kernel wrong, for {}:\n\n{}",
                                 compilerName(subject.setup, subject.judge),
                                 archOf(subject.failure.kernel), accountOf(subject));
  if (subject.good)
    text += fmt::format("\n{} gets it right.\n",
                        compilerName(subject.good->setup, subject.good->judge));
  return text;
}

std::string sanitizerToolFor(const Judgement& failure) {
  constexpr std::array kOfBarriers = {"bad-barrier", "bad-member-mask", "deadlock",
                                      "divergent-barrier", "partial-warp"};
  if (std::ranges::count(kOfBarriers, failure.kind) > 0) return "synccheck";
  if (failure.verdict == Verdict::Race) return "racecheck";
  return failure.verdict == Verdict::IllegalAccess ? "memcheck" : "";
}

void noteIfHardwareMayHide(const Case& failure, Export& result) {
  constexpr std::array kUnchecked = {"absent-lane", "global-race", "unwritten-memory",
                                     "unwritten-register"};
  const Judgement& judgement = failure.outcome.judgement;
  if (std::ranges::count(kUnchecked, judgement.kind) > 0)
    result.notes.push_back(
        fmt::format("a GPU shows '{}' only if it changes a value, so the test may pass on the bad "
                    "compiler; '--as lit' uses the simulator",
                    judgement.kind));
}

void noteInputFiles(const ir::Kernel& kernel, Export& result) {
  for (const ir::Parameter& parameter : kernel.parameters)
    if (!parameter.initializer.path.empty())
      result.notes.push_back(
          fmt::format("it needs the file {} beside it", parameter.initializer.path));
}

}  // namespace tilefuzz::triage
