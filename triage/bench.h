// Where the variants of a failure are judged, for blame and for reduction. This one does it on the
// spot. One whose GPU is far away judges many at once, so it is told what may be asked next.
#pragma once

#include <optional>
#include <span>

#include "triage/judge.h"

namespace tilefuzz::triage {

struct Variation {
  targets::PassNames disabled;
  std::optional<int> ptxasLevel;
  int repeat = 0;  // Queries that differ in this alone are runs of their own.
};

struct Query {
  const ir::Kernel& kernel;
  const oracle::Expectation& expectation;
  Variation variation;

  // The kernel, with the level of ptxas among its options.
  [[nodiscard]] ir::Kernel program() const;
};

class Bench {
 public:
  explicit Bench(Judge& judge) : judge_(judge) {}
  virtual ~Bench() = default;

  // Its target is always the one under test. Its executors need not be those of the bench.
  [[nodiscard]] Judge& judge() const { return judge_; }

  // A GPU runs the program up to `gpuTries` times, until it fails.
  [[nodiscard]] virtual Case examine(const ir::Kernel& kernel, int gpuTries);
  // As `Judge::retry`.
  [[nodiscard]] virtual Outcome retry(const Outcome& failure, const Query& query);
  virtual void foresee(const Outcome& /*failure*/, std::span<const Query> /*queries*/) {}

 private:
  Judge& judge_;
};

// Nothing if that executor did not run the code.
[[nodiscard]] std::optional<Verdict> opinionOf(const Outcome& outcome, std::string_view executor);
// The GPU objects, and the simulator does not.
[[nodiscard]] bool onlyGpuObjects(const Outcome& outcome);

}  // namespace tilefuzz::triage
