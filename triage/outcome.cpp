#include "triage/outcome.h"

namespace tilefuzz::triage {

bool failsLike(const Outcome& outcome, const Outcome& failure) {
  if (outcome.verdict() != failure.verdict() || outcome.disagreement != failure.disagreement)
    return false;
  // The kind of a mismatch is only that of its first wrong cell.
  return failure.verdict() == Verdict::Mismatch || outcome.judgement.kind == failure.judgement.kind;
}

bool goesWrongLike(const Outcome& outcome, const Outcome& failure) {
  return isWrongCode(failure.verdict()) ? isWrongCode(outcome.verdict())
                                        : failsLike(outcome, failure);
}

}  // namespace tilefuzz::triage
