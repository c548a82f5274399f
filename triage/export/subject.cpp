#include "triage/export/subject.h"

#include <fmt/format.h>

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
  const std::string name = fmt::format("{} {}", target.name, target.version);
  if (setup.faults.empty()) return name;
  return fmt::format("{} with the fault {}", name, fmt::join(setup.faults, " and "));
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
  return commandFor("run", path, plain) +
         (needsGpu(failure) ? " --executor gpu" : " --executor sim");
}

void noteInputFiles(const ir::Kernel& kernel, Export& result) {
  for (const ir::Parameter& parameter : kernel.parameters)
    if (!parameter.initializer.path.empty())
      result.notes.push_back(
          fmt::format("it needs the file {} beside it", parameter.initializer.path));
}

}  // namespace tilefuzz::triage
