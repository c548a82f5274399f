#include "triage/duplicates.h"

#include <algorithm>

namespace tilefuzz::triage {
namespace {

// A reduction may fail to remove what a bug does not need, but cannot remove what it needs. So an
// added trait says less than a lacking one.
constexpr double kAddedShare = 0.5;

double weightBeyond(const Traits& traits, const Traits& others) {
  double weight = 0;
  for (const std::string& trait : traits)
    if (!others.contains(trait)) weight += weightOf(trait);
  return weight;
}

}  // namespace

void Profile::add(const Traits& repro) {
  if (seen.empty()) core = repro;
  std::erase_if(core, [&](const std::string& trait) { return !repro.contains(trait); });
  seen.insert(repro.begin(), repro.end());
}

double Profile::lackIn(const Traits& program) const { return weightBeyond(core, program); }

double Profile::distanceTo(const Traits& repro) const {
  return seen.empty() ? 0 : lackIn(repro) + kAddedShare * weightBeyond(repro, seen);
}

}  // namespace tilefuzz::triage
