// Shrinks a program while it keeps failing in the same way.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "ir/kernel.h"
#include "oracle/expectation.h"

namespace tilefuzz::reducer {

// A program that verifies and is defined, with its right answer.
struct Candidate {
  ir::Kernel kernel;
  oracle::Expectation expectation;
};

// Whether the candidate still fails in the way that is being reduced. One call is one query.
using Predicate = std::function<bool(const Candidate&)>;

// The position of the first of the candidates that still fails. It may try them all at once.
using RoundPredicate = std::function<std::optional<size_t>(std::span<const Candidate>)>;

struct Options {
  // Called with each program that is smaller than all before it. May be null.
  std::function<void(const ir::Kernel&)> onBest;
  // Asked before each candidate, for a deadline or an interrupt. May be null.
  std::function<bool()> shouldStop;
  // The most candidates in a round. It changes the number of queries, but never the result.
  int width = 1;
};

struct Reduction {
  ir::Kernel kernel;  // The best so far, which is the input itself if nothing smaller fails.
  int queries = 0;
  bool stopped = false;  // Whether it ended before it ran out of edits.
};

// The kernel must verify, be defined and fail; the predicate is not asked about it again.
[[nodiscard]] Reduction reduce(const ir::Kernel& kernel, const Predicate& stillFails,
                               const Options& options = {});
[[nodiscard]] Reduction reduceInRounds(const ir::Kernel& kernel, const RoundPredicate& firstFailing,
                                       const Options& options);

}  // namespace tilefuzz::reducer
