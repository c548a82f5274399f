// Measures a campaign's rate beside what bounds it and what it replaces. docs/throughput.md says
// how.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "campaign/campaign.h"

namespace tilefuzz::campaign {

struct Rate {
  int64_t programs = 0;
  double seconds = 0;

  [[nodiscard]] double perSecond() const { return programs / seconds; }
};

struct CampaignRate {
  Rate rate;                // From the first task to the last verdict.
  double startSeconds = 0;  // Before that task.
  Tally tally;
};

struct Throughput {
  std::string executors;
  CampaignRate ours;
  Rate limit;
  Result<Rate> usual;  // It takes a GPU and nvcc.
  CampaignRate oneCore;
};

// The plan needs a seed and seconds, and its folder is not used. `onPart` hears of each part as it
// starts.
[[nodiscard]] Result<Throughput> measureThroughput(
    const Plan& plan, const std::function<void(std::string_view)>& onPart);

}  // namespace tilefuzz::campaign
