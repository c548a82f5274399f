// Runs a night's shards as a Slurm job array. docs/nightly.md describes it.
#pragma once

#include "campaign/campaign.h"
#include "harness/command.h"

namespace tilefuzz::harness {

[[nodiscard]] Flags slurmFlags();

// `arguments` are those of `fuzz`. With --wait it also merges the shards, and gives that status.
[[nodiscard]] int submitShards(const Arguments& arguments, campaign::Plan plan);

}  // namespace tilefuzz::harness
