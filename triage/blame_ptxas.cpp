#include "triage/blame_ptxas.h"

#include <algorithm>

#include "executor/sim/simulator.h"
#include "oracle/compare.h"
#include "targets/ptxas.h"

namespace tilefuzz::triage {
namespace {

constexpr int kRepeats = 3;

// Blame asks the simulator even where the user chose the GPU alone.
Verdict simulatorsVerdict(Judge& judge, const Case& failure) {
  if (const std::optional<Verdict> known = opinionOf(failure.outcome, "sim")) return *known;
  const Judged<Executable> built = judge.build(failure.kernel, failure.expectation);
  if (!built) return Verdict::Unsupported;
  const Check check = [&](const auto& run) { return oracle::compare(failure.expectation, run); };
  return Executors{executor::makeSimulator({})}.run(built->code, built->launch, check).verdict();
}

}  // namespace

PtxasLevels tryPtxasLevels(Bench& bench, const Case& failure) {
  const Verdict simulated = simulatorsVerdict(bench.judge(), failure);
  if (isFinding(simulated)) return {};
  PtxasLevels levels{.vouched = simulated == Verdict::Match};

  std::vector<Query> queries;
  for (int level = 0; level <= targets::kHighestPtxasLevel; ++level)
    queries.push_back({failure.kernel, failure.expectation, {.ptxasLevel = level}});
  const size_t levelCount = queries.size();
  for (int repeat = 1; !levels.vouched && repeat <= kRepeats; ++repeat)
    queries.push_back({failure.kernel, failure.expectation, {.repeat = repeat}});
  bench.foresee(failure.outcome, queries);

  for (const Query& query : std::span(queries).first(levelCount)) {
    // Beside the simulator's `match`, a GPU that could not run the code would pass for a cure.
    const Verdict verdict =
        opinionOf(bench.retry(failure.outcome, query), "gpu").value_or(Verdict::Unsupported);
    if (verdict == Verdict::Match) levels.right.push_back(*query.variation.ptxasLevel);
    if (isWrongCode(verdict)) levels.wrong.push_back(*query.variation.ptxasLevel);
  }
  const auto repeats = [&](const Query& query) {
    return bench.retry(failure.outcome, query).judgement.summary ==
           failure.outcome.judgement.summary;
  };
  levels.steady = !levels.vouched && !levels.right.empty() &&
                  std::ranges::all_of(std::span(queries).subspan(levelCount), repeats);
  return levels;
}

}  // namespace tilefuzz::triage
