#include "triage/duplicates.h"

#include <algorithm>

namespace tilefuzz::triage {
namespace {

// A reduction may fail to remove what a bug does not need, but cannot remove what it needs. So an
// added trait says less than a lacking one.
constexpr double kAddedShare = 0.5;
// For that reason, what a single repro has is not sure to be needed either.
constexpr double kUnconfirmedShare = 0.7;

double weightBeyond(const Traits& traits, const Traits& others, Blamed blamed) {
  double weight = 0;
  for (const std::string& trait : traits)
    if (!others.contains(trait)) weight += weightOf(trait, blamed);
  return weight;
}

}  // namespace

void Profile::add(const Traits& repro) {
  if (seen.empty()) core = repro;
  std::erase_if(core, [&](const std::string& trait) { return !repro.contains(trait); });
  seen.insert(repro.begin(), repro.end());
}

double Profile::lackIn(const Traits& program) const {
  return weightBeyond(core, program, Blamed::Vaguely);
}

double Profile::distanceTo(const Traits& repro, Blamed blamed, bool confirmed) const {
  if (seen.empty()) return 0;
  return (confirmed ? 1 : kUnconfirmedShare) * weightBeyond(core, repro, blamed) +
         kAddedShare * weightBeyond(repro, seen, blamed);
}

}  // namespace tilefuzz::triage
