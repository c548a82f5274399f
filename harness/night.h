// What `fuzz` and `merge` share: each runs a night of a campaign.
#pragma once

#include "campaign/campaign.h"
#include "harness/command.h"

namespace tilefuzz::harness {

[[nodiscard]] Flags nightFlags();
[[nodiscard]] campaign::Plan planFrom(const Arguments& arguments);

// Shows progress, prints the summary, and gives the exit status.
[[nodiscard]] int runNight(const Arguments& arguments, const campaign::Plan& plan);

}  // namespace tilefuzz::harness
