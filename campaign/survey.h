// What a campaign learns of its compiler and executors before it starts. A failure throws `Abort`.
#pragma once

#include "campaign/campaign.h"

namespace tilefuzz::campaign {

struct Survey {
  Night night;  // Its setup leaves no choice open. It has no number and no seed yet.
  targets::PassNames passes;
  int newestChip = 0;
  std::vector<triage::KnownBug> cures;  // The known bugs that have one, if the plan accepts them.
  int gpuChip = 0;                      // If there is a GPU.
  bool hasCompiler = true;              // A merge may have to do without.
};

// A worker that names no build has the hash of its file.
[[nodiscard]] targets::Identity identify(const targets::Target& target, const triage::Setup& setup);

[[nodiscard]] Survey survey(const Plan& plan);

// For a merge of shards of this night. It uses the compiler only if that is the shards' own, on the
// same executors.
[[nodiscard]] Survey surveyForMerge(const Plan& plan, const Night& shard);

}  // namespace tilefuzz::campaign
