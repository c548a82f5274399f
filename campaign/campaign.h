// Runs or resumes a night of fuzzing in a folder. docs/campaigns.md describes it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "campaign/finding.h"
#include "campaign/night.h"
#include "campaign/shards.h"
#include "campaign/tally.h"
#include "triage/batching.h"
#include "triage/known_bugs.h"
#include "triage/setup.h"

namespace tilefuzz::campaign {

// Generated programs are short, so the simulator may see a hang sooner than is usual.
inline constexpr int64_t kStepLimit = 20'000'000;

// With none of its three limits, a night runs until it is interrupted.
struct Plan {
  std::string folder;
  triage::Setup setup;
  std::optional<uint64_t> seed;
  std::optional<int64_t> count;        // Of the whole night.
  std::optional<double> seconds;       // Of this run, or of all runs of a shard.
  std::optional<int64_t> maxFindings;  // That are new or have returned.
  // A file of verdicts on a pack, whose programs stand in for generated ones.
  std::optional<std::string> verdicts;
  Sharding sharding;
  std::vector<std::string> shards;  // Folders to merge, in place of any search.
  triage::KnownBugs knownBugs;
  int jobs = 1;
  bool reduce = true;
  triage::Batching batching;
  bool guided = false;
  std::function<Result<triage::Judge>(const triage::Setup&)> makeJudge = triage::makeJudge;
};

struct Summary {
  Night night;
  targets::PassNames passes;  // All that the target has.
  bool hadCompiler = true;    // A merge may have done without.
  double seconds = 0;         // Of this run.
  Tally tally;
  std::vector<Finding> findings;  // In all four states.
  int64_t unreduced = 0;          // Failures that may be further findings, and await a later run.
  // These are known only at the end.
  int64_t distinctPrograms = 0;
  bool interrupted = false;
  Merger merger;
  std::vector<std::string> strays;  // The paths of shards' repros that are like no finding.

  [[nodiscard]] int64_t programs() const { return tally.total(topic::kVerdicts); }
  // Those that matched or were findings.
  [[nodiscard]] int64_t judged() const { return programs() - tally.total(topic::kUnjudged); }
  // Findings that are new or have returned.
  [[nodiscard]] int64_t news() const;
};

// Either may be null.
struct Observer {
  // Called at the start, about twice a second, and as soon as a finding is filed.
  std::function<void(const Summary&)> onProgress;
  // Once it is true the run ends at once, and the night stays unfinished.
  std::function<bool()> interrupted;
};

// Those that this process may run on.
[[nodiscard]] int usableCores();

[[nodiscard]] Result<Summary> run(const Plan& plan, const Observer& observer = {});

}  // namespace tilefuzz::campaign
