#include "harness/slurm.h"

#include <llvm/ADT/StringExtras.h>

#include <filesystem>
#include <random>

#include "campaign/folder.h"
#include "diagnostic/file.h"
#include "harness/bad_input.h"
#include "harness/night.h"
#include "harness/output.h"
#include "process/command.h"

namespace tilefuzz::harness {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Words = std::vector<std::string>;

// Those that the shards do not take as they are.
constexpr std::string_view kOwnFlags[] = {"slurm", "sbatch", "wait", "out", "seed", "json"};
// Slurm sets the limit of a job, and a queue may be long.
constexpr auto kLongestWait = 24h * 365;

std::string shellWord(llvm::StringRef word) {
  return "'" + llvm::join(llvm::to_vector(llvm::split(word, '\'')), "'\\''") + "'";
}

// A job starts in the folder from which it was submitted, so relative paths stay right.
std::string scriptFor(const Arguments& arguments, uint64_t seed, int count,
                      const std::string& shards) {
  std::string command = fmt::format(
      R"({} fuzz --seed {} --shard "$SLURM_ARRAY_TASK_ID/{}" --out {}/"$SLURM_ARRAY_TASK_ID")",
      shellWord(fs::read_symlink("/proc/self/exe").string()), seed, count, shellWord(shards));
  for (const auto& [flag, values] : arguments.flags) {
    if (llvm::is_contained(kOwnFlags, flag)) continue;
    if (values.empty()) command += " --" + flag;
    for (const std::string& value : values)
      command += fmt::format(" --{}={}", flag, shellWord(value));
  }
  // Where Slurm does not confine a job, it would see all the cores of its node.
  if (!arguments.has("jobs")) command += R"( --jobs "${SLURM_CPUS_ON_NODE:-1}")";
  return fmt::format(
      "#!/bin/sh\n{}\nstatus=$?\n# A finding is no failure of the job.\n"
      "[ $status -eq {} ] || exit $status\n",
      command, kExitFinding);
}

// In the name of a log, Slurm expands what follows a percent sign.
std::string logPattern(llvm::StringRef shards) {
  return llvm::join(llvm::to_vector(llvm::split(shards, '%')), "%%") + "/%a.log";
}

struct Job {
  std::string id;
  bool failed = false;
};

// With --wait it returns when the job has ended.
Job submit(const Arguments& arguments, int count, const std::string& shards,
           const std::string& script) {
  Words words = {"sbatch",
                 "--parsable",
                 "--job-name=tilefuzz",
                 fmt::format("--array=0-{}", count - 1),
                 "--requeue",
                 "--open-mode=append",
                 "--output=" + logPattern(shards)};
  if (const auto jobs = arguments.text("jobs")) words.push_back("--cpus-per-task=" + *jobs);
  if (arguments.has("wait")) words.emplace_back("--wait");
  llvm::append_range(words, arguments.all("sbatch"));
  const process::Completed done = require(process::run({words}, kLongestWait, script));
  const std::string job = llvm::StringRef(done.output).trim().split(';').first.str();
  if (job.empty())
    refuse("sbatch {}: {}", done.ending.describe(), llvm::StringRef(done.ending.log).trim().str());
  return {job, !done.ending.succeeded()};
}

std::string mergeCommandFor(const Arguments& arguments, const std::string& folder,
                            const std::string& shards, const Words& folders) {
  std::string command = "tilefuzz merge";
  // An earlier night may have had more shards, which a pattern would take in.
  if (std::error_code ignored; !fs::exists(fmt::format("{}/{}", shards, folders.size()), ignored))
    command += fmt::format(" {}/*/", shellWord(shards));
  else
    for (const std::string& shard : folders) command += " " + shellWord(shard);
  command += " --out " + shellWord(folder);
  for (const char* flag : {"target", "ptxas", "known-bugs"})
    if (const auto value = arguments.text(flag))
      command += fmt::format(" --{} {}", flag, shellWord(*value));
  return command;
}

// A shard that never started has no folder, or one that still holds an earlier night.
Words shardsThatRan(const Words& folders, uint64_t seed) {
  Words ran;
  for (const std::string& folder : folders)
    if (campaign::holdsShard(folder, seed, static_cast<int>(folders.size()))) ran.push_back(folder);
  return ran;
}

}  // namespace

Flags slurmFlags() {
  return {{"slurm", "N", "Submit the night to Slurm, as a job array of N shards"},
          {"sbatch", "OPTION", "One for sbatch, as in --sbatch=--gpus=1", Flag::Use::Repeated},
          {"wait", "", "With --slurm: wait for the shards, and merge them"}};
}

int submitShards(const Arguments& arguments, campaign::Plan plan) {
  const int count = static_cast<int>(*arguments.number("slurm", 1, campaign::kMostShards));
  if (arguments.has("shard")) refuse("--slurm numbers the shards itself, so it takes no --shard");
  if (!plan.count && !plan.seconds)
    refuse("--slurm needs --count or --time, or no shard would end");
  if (!process::findProgram("sbatch")) refuse("--slurm needs Slurm's sbatch, which is not on PATH");
  // A mistake shows here and not in every shard, and a release is installed once.
  std::ignore = require(triage::makeTarget(plan.setup));

  const uint64_t seed = plan.seed.value_or(std::random_device()());
  const std::string shards = (fs::path(plan.folder) / "shards").string();
  if (const Result<void> made = makeFolder(shards); !made) refuse("{}", made.error().message);
  Words folders;
  for (int index = 0; index < count; ++index) {
    folders.push_back(fmt::format("{}/{}", shards, index));
    if (campaign::isInUse(folders.back()))
      refuse("a shard is still running in {}; give this night its own --out", folders.back());
  }
  for (const std::string& folder : folders) std::remove((folder + ".log").c_str());

  if (arguments.has("wait"))
    fmt::print(stderr, "waiting for {} of seed {}; the logs are in {}\n", counted(count, "shard"),
               seed, shards);
  const auto [job, failed] =
      submit(arguments, count, shards, scriptFor(arguments, seed, count, shards));
  if (arguments.has("wait")) {
    plan.shards = shardsThatRan(folders, seed);
    if (plan.shards.empty()) refuse("no shard of job {} has run; the logs are in {}", job, shards);
    plan.count = plan.maxFindings = std::nullopt;
    plan.seconds = std::nullopt;
    const int status = runNight(arguments, plan);
    if (!failed) return status;
    printError(fmt::format("a shard of job {} failed; the logs are in {}", job, shards));
    return status == kExitClean ? kExitBadInput : status;
  }

  const std::string merge = mergeCommandFor(arguments, plan.folder, shards, folders);
  json::Array paths;
  for (const std::string& folder : folders) paths.push_back(jsonText(folder));
  print(
      arguments,
      fmt::format("submitted job {}: {} of seed {}, in {}\nWhen it has ended: {}\n", job,
                  counted(count, "shard"), seed, shards, merge),
      json::Object{
          {"job", job}, {"seed", seed}, {"shards", std::move(paths)}, {"merge", jsonText(merge)}});
  return kExitClean;
}

}  // namespace tilefuzz::harness
