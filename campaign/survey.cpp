#include "campaign/survey.h"

#include <llvm/Support/xxhash.h>

#include <cstdlib>

#include "campaign/abort.h"
#include "campaign/pack_format.h"
#include "diagnostic/file.h"

namespace tilefuzz::campaign {
namespace {

constexpr std::string_view kInputsMark = "; inputs ";

}  // namespace

targets::Identity identify(const targets::Target& target, const triage::Setup& setup) {
  targets::Identity identity = target.identify();
  if (identity.build.empty())
    if (const Result<std::string> code = readFile(setup.target.substr(setup.target.find('@') + 1)))
      identity.build = fmt::format("{:016x}", llvm::xxh3_64bits(*code));
  return identity;
}

Survey survey(const Plan& plan) {
  const triage::Judge judge = orAbort(plan.makeJudge(plan.setup));
  Night night{.target = identify(judge.target(), plan.setup),
              .sharding = plan.sharding,
              .setup = plan.setup,
              .executors = judge.executors().names(),
              .reduces = plan.reduce,
              .guided = plan.guided};
  using enum triage::ExecutorChoice;
  if (judge.executors().simulator) night.setup.executor = judge.executors().gpu ? Both : Sim;

  std::string origin;
  if (plan.verdicts) {
    ArchiveReader reader(*plan.verdicts);
    night.executors = readManifest(reader, Cargo::Verdicts).executors;
    origin =
        fmt::format("; verdicts {:016x}", llvm::xxh3_64bits(orAbort(readFile(*plan.verdicts))));
  }
  night.conditions = night.executors + origin;
  for (const std::string& fault : plan.setup.faults) night.conditions += "; fault " + fault;
  for (const auto& [key, value] : plan.setup.options)
    night.conditions += fmt::format("; {} = {}", key, value);
  if (plan.batching.inputs)
    night.conditions += fmt::format("{}{}", kInputsMark, *plan.batching.inputs);

  Survey result{night, judge.target().passes(), judge.executors().newestChip()};
  if (judge.executors().gpu) result.gpuChip = judge.executors().gpu->chip();
  if (plan.knownBugs.accepted) result.cures = orAbort(plan.knownBugs.curesFor(judge.target()));
  return result;
}

Survey surveyForMerge(const Plan& plan, const Night& shard) {
  using enum triage::ExecutorChoice;
  Night night = shard;
  night.sharding.index.reset();
  night.reduces = shard.reduces && plan.reduce;
  night.setup.gpu = plan.setup.gpu;
  night.setup.executor = shard.executors == "sim" ? Sim : shard.executors == "gpu" ? Gpu : Both;

  // A folder from elsewhere must not choose a program to run, or an assembler to do without.
  const auto ptxasOf = [](const triage::Setup& setup) {
    return targets::withOptions({}, setup.options).option(targets::kPtxasOption);
  };
  const std::string named = plan.setup.target.substr(0, plan.setup.target.find('@'));
  if (named == shard.target.name && ptxasOf(plan.setup) == ptxasOf(shard.setup)) {
    Plan here = plan;
    here.setup = night.setup;
    here.setup.target = plan.setup.target;
    here.sharding = night.sharding;
    here.reduce = night.reduces;
    if (const size_t at = shard.conditions.rfind(kInputsMark); at != std::string::npos)
      here.batching.inputs = std::strtol(&shard.conditions[at + kInputsMark.size()], nullptr, 10);
    here.guided = night.guided;
    if (Result<Survey> found = catchAbort([&] { return survey(here); })) {
      found->night.seed = shard.seed;
      if (found->night.searchesLike(shard)) return *found;
    }
  }
  return {.night = night, .hasCompiler = false};
}

}  // namespace tilefuzz::campaign
