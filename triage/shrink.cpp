#include "triage/shrink.h"

#include <algorithm>
#include <memory>

#include "targets/ptxas.h"
#include "triage/jury.h"

namespace tilefuzz::triage {
namespace {

using reducer::Candidate;

// Under this variation a failure's bug shows, or else it does not.
struct Probe {
  Variation variation;
  bool fails = false;
};

// One probe keeps out the bugs of later passes than the suspects, and one those of all the others.
std::vector<Probe> passProbes(const Blame& blame, const targets::Target& target) {
  targets::PassNames suspects = blame.accomplices;
  suspects.push_back(blame.culprit);
  targets::PassNames later = target.passes();
  const auto last =
      std::find_first_of(later.rbegin(), later.rend(), suspects.begin(), suspects.end());
  if (last == later.rend()) return {};
  later.erase(later.begin(), last.base());
  suspects.insert(suspects.end(), later.begin(), later.end());
  return {{{later}, true}, {{suspects}, false}};
}

// The least level of ptxas that fails must stay the least.
std::vector<Probe> probesFor(const Blame& blame, const targets::Target& target) {
  std::vector<Probe> probes = passProbes(blame, target);
  const PtxasLevels& levels = blame.levels;
  if (levels.wrong.empty()) return probes;
  const int least = levels.wrong.front();
  if (least < targets::kHighestPtxasLevel) probes.push_back({{.ptxasLevel = least}, true});
  if (levels.convict())
    probes.push_back({{.ptxasLevel = least > 0 ? least - 1 : levels.right.front()}, false});
  return probes;
}

// What a candidate must do to count as the same failure.
class Likeness {
 public:
  Likeness(Bench& bench, const Case& failure, const Blame& blame)
      : failure_(failure.outcome), probes_(probesFor(blame, bench.judge().target())) {
    const Candidate original{failure.kernel, failure.expectation};
    foresee(bench, {&original, 1});
    std::erase_if(probes_, [&](const Probe& probe) { return !meets(bench, original, probe); });
  }

  void foresee(Bench& bench, std::span<const Candidate> round) const {
    std::vector<Query> queries;
    for (const auto& [kernel, expectation] : round) {
      queries.push_back({kernel, expectation});
      for (const Probe& probe : probes_) queries.push_back({kernel, expectation, probe.variation});
    }
    bench.foresee(failure_, queries);
  }

  [[nodiscard]] bool holds(Bench& bench, const Candidate& candidate) const {
    return failsLike(bench.retry(failure_, {candidate.kernel, candidate.expectation}), failure_) &&
           std::ranges::all_of(probes_,
                               [&](const Probe& probe) { return meets(bench, candidate, probe); });
  }

 private:
  [[nodiscard]] bool meets(Bench& bench, const Candidate& candidate, const Probe& probe) const {
    const Query query{candidate.kernel, candidate.expectation, probe.variation};
    return probe.fails == goesWrongLike(bench.retry(failure_, query), failure_);
  }

  const Outcome& failure_;
  std::vector<Probe> probes_;
};

// The last of a reduction's steps that fails as the original does, given that its end does not.
std::optional<Case> retreat(Bench& bench, const Case& failure, std::span<const ir::Kernel> steps) {
  std::optional<Case> last;
  while (!steps.empty()) {
    const size_t middle = steps.size() / 2;
    Case tested = bench.examine(steps[middle], kPatientGpuTries);
    const bool fails = failsLike(tested.outcome, failure.outcome);
    if (fails) last = std::move(tested);
    steps = fails ? steps.subspan(middle + 1) : steps.first(middle);
  }
  return last;
}

}  // namespace

Shrunk shrink(Bench& bench, const Case& failure, const reducer::Options& options,
              const JudgeMaker& makeJudge) {
  const Blame suspected = blame(bench, failure);
  const Likeness likeness(bench, failure, suspected);
  const Jury::QuestionMaker makeQuestion = [&]() -> Result<reducer::Predicate> {
    Result<Judge> made = makeJudge();
    if (!made) return std::unexpected(made.error());
    return [&likeness, judge = std::make_shared<Judge>(std::move(*made))](const Candidate& one) {
      Bench own(*judge);
      return likeness.holds(own, one);
    };
  };
  Jury jury([&](const Candidate& one) { return likeness.holds(bench, one); },
            makeJudge ? makeQuestion : nullptr);
  std::vector<ir::Kernel> steps;
  reducer::Options recording = options;
  recording.onBest = [&](const ir::Kernel& best) {
    steps.push_back(best);
    if (options.onBest) options.onBest(best);
  };
  const reducer::Reduction reduction = reducer::reduceInRounds(
      failure.kernel,
      [&](std::span<const Candidate> round) {
        likeness.foresee(bench, round);
        return jury.firstYes(round);
      },
      recording);

  // A failure that depends on timing may grow rarer as it shrinks, and a compilation quicker.
  Case reduced = bench.examine(reduction.kernel, kPatientGpuTries);
  if (!failsLike(reduced.outcome, failure.outcome)) {
    if (reduction.stopped) steps.clear();
    return {retreat(bench, failure, steps).value_or(failure), suspected, jury.asked(),
            /*stopped=*/true};
  }
  // Whoever stopped the search is waiting, and the probes have kept it to the suspects.
  Blame blamed = reduction.stopped ? suspected : blame(bench, reduced);
  if (blamed.culprit == kUnrepeatable) blamed = suspected;
  return {std::move(reduced), std::move(blamed), jury.asked(), reduction.stopped};
}

Shrunk shrink(Judge& judge, const Case& failure, const reducer::Options& options,
              const JudgeMaker& makeJudge) {
  Bench bench(judge);
  return shrink(bench, failure, options, makeJudge);
}

}  // namespace tilefuzz::triage
