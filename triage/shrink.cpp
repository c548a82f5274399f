#include "triage/shrink.h"

#include <algorithm>

namespace tilefuzz::triage {
namespace {

// With these passes off, a failure's bug shows, or else it does not.
struct Probe {
  targets::PassNames disabled;
  bool fails = false;
};

// One probe keeps out the bugs of later passes than the suspects, and one those of all the others.
std::vector<Probe> probesFor(const Blame& blame, const targets::Target& target) {
  auto [culprit, suspects] = blame;
  suspects.push_back(culprit);
  targets::PassNames later = target.passes();
  const auto last =
      std::find_first_of(later.rbegin(), later.rend(), suspects.begin(), suspects.end());
  if (last == later.rend()) return {};
  later.erase(later.begin(), last.base());
  suspects.insert(suspects.end(), later.begin(), later.end());
  return {{later, true}, {suspects, false}};
}

}  // namespace

Shrunk shrink(Judge& judge, const Case& failure, const reducer::Options& options,
              const JudgeMaker& makeJudge) {
  const auto meets = [&](Judge& by, const reducer::Candidate& candidate, const Probe& probe) {
    return probe.fails == goesWrongLike(by.retry(failure.outcome, candidate.kernel,
                                                 candidate.expectation, probe.disabled),
                                        failure.outcome);
  };
  const Blame suspected = blame(judge, failure);
  std::vector<Probe> probes = probesFor(suspected, judge.target());
  const reducer::Candidate original{failure.kernel, failure.expectation};
  std::erase_if(probes, [&](const Probe& probe) { return !meets(judge, original, probe); });

  Jury jury(judge, makeJudge, [&](Judge& by, const reducer::Candidate& candidate) {
    return failsLike(by.retry(failure.outcome, candidate.kernel, candidate.expectation),
                     failure.outcome) &&
           std::ranges::all_of(probes,
                               [&](const Probe& probe) { return meets(by, candidate, probe); });
  });
  const reducer::Reduction reduction = reducer::reduceInRounds(
      failure.kernel, [&](auto round) { return jury.firstYes(round); }, options);

  Case reduced = judge.examine(reduction.kernel);
  if (!failsLike(reduced.outcome, failure.outcome))
    return {failure, suspected, reduction.queries, /*stopped=*/true};
  // A failure that depends on timing may grow rarer as it shrinks.
  Blame blamed = blame(judge, reduced);
  if (blamed.culprit == kUnrepeatable) blamed = suspected;
  return {std::move(reduced), std::move(blamed), reduction.queries, reduction.stopped};
}

}  // namespace tilefuzz::triage
