#include "triage/bisect.h"

#include <algorithm>
#include <map>

#include "triage/describe.h"

namespace tilefuzz::triage {
namespace {

using Side = Trial::Side;

// A wrong output that only the GPU gives may come from a race, and need not come each time.
constexpr int kTriesOnGpu = 3;

Result<Outcome> judgeAt(const ir::Kernel& kernel, const History& history, size_t position) {
  const Result<Setup> setup = history.prepare(history.revisions[position]);
  Result<Judge> judge = setup ? makeJudge(*setup) : std::unexpected(setup.error());
  if (!judge) return std::unexpected(judge.error());
  Outcome outcome = judge->examine(kernel).outcome;
  for (int tries = 1;
       judge->executors().gpu && tries < kTriesOnGpu && outcome.verdict() == Verdict::Match;
       ++tries)
    outcome = judge->examine(kernel).outcome;
  return outcome;
}

bool isBad(Verdict verdict) { return isFinding(verdict) || verdict == Verdict::Rejected; }

Result<void> checkEnds(const History& history, const Outcome& good, const Outcome& bad) {
  const std::string& goodName = history.revisions.front().name;
  const std::string& badName = history.revisions.back().name;
  if (good.verdict() == Verdict::Match && isBad(bad.verdict())) return {};
  if (good.verdict() == bad.verdict())
    return failure("{} and {} give the same verdict, so there is no change to find: {}", goodName,
                   badName, headline(bad.judgement));
  if (isBad(good.verdict()) && bad.verdict() == Verdict::Match)
    return failure("{} fails and {} matches; swap --good and --bad", goodName, badName);
  return failure("the good end must match and the bad end must fail, but\n{} gives {}\n{} gives {}",
                 goodName, headline(good.judgement), badName, headline(bad.judgement));
}

// The untried position between the two that is nearest to their middle.
std::optional<size_t> nextPosition(const Bisection& result, const std::map<size_t, Trial>& tried) {
  const size_t middle = (result.lastGood + result.firstBad) / 2;
  for (size_t distance = 0; middle + distance < result.firstBad; ++distance)
    for (const size_t position : {middle + distance, middle - std::min(distance, middle)})
      if (position > result.lastGood && !tried.contains(position)) return position;
  return std::nullopt;
}

}  // namespace

Result<Bisection> bisect(const ir::Kernel& kernel, const History& history,
                         const std::function<void(const Trial&)>& onTrial) {
  Bisection result{.firstBad = history.revisions.size() - 1};
  std::map<size_t, Trial> tried;
  for (const auto& [position, side] :
       {std::pair(result.firstBad, Side::Bad), std::pair(result.lastGood, Side::Good)}) {
    const Trial& end = tried[position] = {position, side, judgeAt(kernel, history, position)};
    if (!end.outcome)
      return failure("cannot test {}: {}", history.revisions[position].name,
                     end.outcome.error().message);
    onTrial(end);
  }
  const Outcome bad = *tried[result.firstBad].outcome;
  if (const Result<void> fit = checkEnds(history, *tried[0].outcome, bad); !fit)
    return std::unexpected(fit.error());

  while (const std::optional<size_t> position = nextPosition(result, tried)) {
    Trial& trial =
        tried[*position] = {*position, Side::Skipped, judgeAt(kernel, history, *position)};
    if (trial.outcome && trial.outcome->verdict() == Verdict::Match) {
      trial.side = Side::Good;
      result.lastGood = *position;
    } else if (trial.outcome && goesWrongLike(*trial.outcome, bad)) {
      trial.side = Side::Bad;
      result.firstBad = *position;
    }
    onTrial(trial);
  }
  for (auto& [position, trial] : tried) result.trials.push_back(std::move(trial));
  return result;
}

}  // namespace tilefuzz::triage
