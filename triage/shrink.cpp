#include "triage/shrink.h"

#include <algorithm>

namespace tilefuzz::triage {
namespace {

// Passes whose absence cures the failure. Empty if we know of none.
targets::PassNames findCure(Judge& judge, const Case& failure) {
  auto [culprit, cure] = blame(judge, failure);
  if (std::ranges::count(judge.target().passes(), culprit) == 0) return {};
  cure.push_back(culprit);
  const Outcome without = judge.retry(failure.outcome, failure.kernel, failure.expectation, cure);
  return failsLike(without, failure.outcome) ? targets::PassNames() : cure;
}

}  // namespace

Shrunk shrink(Judge& judge, const Case& failure, const reducer::Options& options) {
  const targets::PassNames cure = findCure(judge, failure);
  const auto stillFails = [&](const reducer::Candidate& candidate) {
    const auto failsWithout = [&](const targets::PassNames& disabled) {
      return failsLike(
          judge.retry(failure.outcome, candidate.kernel, candidate.expectation, disabled),
          failure.outcome);
    };
    return failsWithout({}) && (cure.empty() || !failsWithout(cure));
  };
  const reducer::Reduction reduction = reducer::reduce(failure.kernel, stillFails, options);

  Case reduced = judge.examine(reduction.kernel);
  if (!failsLike(reduced.outcome, failure.outcome))
    return {failure, {std::string(kUnrepeatable)}, reduction.queries, /*stopped=*/true};
  Blame blamed = blame(judge, reduced);
  return {std::move(reduced), std::move(blamed), reduction.queries, reduction.stopped};
}

}  // namespace tilefuzz::triage
