#include "triage/outcome.h"

namespace tilefuzz::triage {

bool failsLike(const Outcome& outcome, const Outcome& failure) {
  if (outcome.verdict() != failure.verdict() || outcome.disagreement != failure.disagreement)
    return false;
  // The kind of a mismatch is only that of its first wrong cell.
  return failure.verdict() == Verdict::Mismatch || outcome.judgement.kind == failure.judgement.kind;
}

}  // namespace tilefuzz::triage
