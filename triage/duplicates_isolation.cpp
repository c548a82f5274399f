#include "triage/duplicates_isolation.h"

#include <algorithm>

namespace tilefuzz::triage {

Shrunk isolate(Judge& judge, Shrunk shrunk, const reducer::Options& options) {
  const Case& failure = shrunk.failure;
  const targets::PassNames passes = judge.target().passes();
  const auto culprit = std::ranges::find(passes, shrunk.blame.culprit);
  if (shrunk.stopped || culprit == passes.end() || isOfLlvm(*culprit) ||
      !isWrongCode(failure.outcome.verdict()))
    return shrunk;

  const auto fails = [&](const reducer::Candidate& candidate, const targets::PassNames& off) {
    return isWrongCode(
        judge.retry(failure.outcome, candidate.kernel, candidate.expectation, off).verdict());
  };
  const targets::PassNames later(culprit + 1, passes.end());
  const Outcome alone = judge.retry(failure.outcome, failure.kernel, failure.expectation, later);
  const bool plain =
      failure.outcome.verdict() == Verdict::Mismatch && alone.verdict() == Verdict::Mismatch;
  if (plain || !isWrongCode(alone.verdict())) return shrunk;

  const reducer::Reduction reduction = reducer::reduce(
      failure.kernel,
      [&](const reducer::Candidate& candidate) {
        return fails(candidate, later) && !fails(candidate, {culprit, passes.end()}) &&
               fails(candidate, {});
      },
      options);
  shrunk.queries += reduction.queries;
  if (ir::countNodes(reduction.kernel) == ir::countNodes(failure.kernel)) return shrunk;
  Case smaller = judge.examine(reduction.kernel);
  if (!isWrongCode(smaller.outcome.verdict())) return shrunk;
  Blame blamed = blame(judge, smaller);
  if (blamed.culprit == kUnrepeatable) return shrunk;
  return {std::move(smaller), std::move(blamed), shrunk.queries, reduction.stopped};
}

}  // namespace tilefuzz::triage
