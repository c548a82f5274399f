// tilefuzz fuzz

#include <llvm/ADT/StringRef.h>

#include "harness/bad_input.h"
#include "harness/night.h"
#include "harness/setup_flags.h"
#include "harness/slurm.h"

namespace tilefuzz::harness {
namespace {

// N/N is 0/N, so that shards may be counted from 0 or from 1.
campaign::Sharding parseShard(const std::string& text) {
  const auto [first, second] = llvm::StringRef(text).split('/');
  int index = 0;
  int count = 0;
  if (first.getAsInteger(10, index) || second.getAsInteger(10, count) || count < 1 ||
      count > campaign::kMostShards || index < 0 || index > count)
    refuse("--shard takes I/N, with N from 1 to {} and I from 0 to N, not '{}'",
           campaign::kMostShards, text);
  return {count, index % count};
}

int fuzz(const Arguments& arguments) {
  campaign::Plan plan = planFrom(arguments);
  plan.seed = arguments.number("seed", 0, UINT64_MAX);
  plan.count = arguments.number("count", 1);
  plan.seconds = arguments.seconds("time");
  plan.maxFindings = arguments.number("max-findings", 1);
  plan.batching = batchingFrom(arguments);
  plan.guided = !arguments.has("unguided");
  if (arguments.has("slurm")) return submitShards(arguments, plan);
  if (arguments.has("wait") || arguments.has("sbatch")) refuse("--wait and --sbatch need --slurm");
  if (const auto shard = arguments.text("shard")) {
    plan.sharding = parseShard(*shard);
    if (!plan.seed) refuse("--shard needs a --seed, the same for all shards");
  }
  return runNight(arguments, plan);
}

}  // namespace

Command fuzzCommand() {
  return {
      .name = "fuzz",
      .summary = "Run or resume a campaign, and reduce and file what it finds",
      .example = "--time 10m --out nightly",
      .flags = {{{"seed", "N", "Starts the random choices (default: a fresh one)"},
                 {"count", "N", "Stop when the night has N programs"},
                 {"time", "TIME", "Stop searching after 30s, 10m, 8h and so on"},
                 {"max-findings", "N", "Stop at N findings that are new or have returned"},
                 {"unguided", "", "Let the seed and its index alone decide each program"},
                 {"shard", "I/N", "Take every Nth program, from the Ith on; 'merge' joins shards"}},
                batchingFlags(),
                slurmFlags(),
                nightFlags(),
                targetFlags(),
                executorFlags()},
      .run = fuzz};
}

}  // namespace tilefuzz::harness
