#include "triage/bisect.h"

#include <algorithm>
#include <map>

#include "triage/describe.h"

namespace tilefuzz::triage {
namespace {

using Side = Trial::Side;

// A wrong output that only the GPU gives may come from a race, and need not come each time.
constexpr int kTriesOnGpu = 3;

bool isWorse(const compare::Change& change) { return change.trend == compare::Trend::Worse; }

// Leaves each reading with one cost, so that another regression cannot pass for this one.
void narrow(Reading& reading, const Reading& bad) {
  const auto first = std::ranges::find_if(bad.costs, isWorse);
  if (first == bad.costs.end()) return;
  std::erase_if(reading.costs,
                [measure = first->measure](const auto& cost) { return cost.measure != measure; });
}

Result<void> checkCosts(const History& history, const Reading& good, const Reading& bad) {
  const std::string& goodName = history.revisions.front().name;
  const std::string& badName = history.revisions.back().name;
  if (std::ranges::none_of(bad.costs, isWorse))
    return failure("{} is no worse than the base, so there is no regression to find", badName);
  if (std::ranges::any_of(good.costs, isWorse))
    return failure("{} and {} are both worse than the base, so there is no change to find",
                   goodName, badName);
  return {};
}

Side sideOf(const Reading& reading, const Reading& bad) {
  if (!bad.costs.empty())
    return std::ranges::any_of(reading.costs, isWorse) ? Side::Bad : Side::Good;
  if (reading.outcome.verdict() == Verdict::Match) return Side::Good;
  return goesWrongLike(reading.outcome, bad.outcome) ? Side::Bad : Side::Skipped;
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

Examiner verdictsOn(const ir::Kernel& kernel) {
  return [kernel](const Setup& setup) -> Result<Reading> {
    Result<Judge> judge = makeJudge(setup);
    if (!judge) return std::unexpected(judge.error());
    return Reading{Bench(*judge).examine(kernel, kTriesOnGpu).outcome};
  };
}

Result<Bisection> bisect(const Examiner& examine, const History& history,
                         const std::function<void(const Trial&)>& onTrial) {
  Bisection result{.firstBad = history.revisions.size() - 1};
  std::map<size_t, Trial> tried;
  const size_t badEnd = result.firstBad;
  const auto attempt = [&](size_t position, Side side) -> Trial& {
    const Result<Setup> setup = history.prepare(history.revisions[position]);
    Trial& trial = tried[position] = {position, side,
                                      setup ? examine(*setup) : std::unexpected(setup.error())};
    if (trial.reading) narrow(*trial.reading, *tried[badEnd].reading);
    return trial;
  };
  for (const auto& [position, side] :
       {std::pair(badEnd, Side::Bad), std::pair(result.lastGood, Side::Good)}) {
    const Trial& end = attempt(position, side);
    if (!end.reading)
      return failure("cannot test {}: {}", history.revisions[position].name,
                     end.reading.error().message);
    onTrial(end);
  }
  const Reading& good = *tried[0].reading;
  const Reading& bad = *tried[badEnd].reading;
  if (const Result<void> fit = bad.costs.empty() ? checkEnds(history, good.outcome, bad.outcome)
                                                 : checkCosts(history, good, bad);
      !fit)
    return std::unexpected(fit.error());

  while (const std::optional<size_t> position = nextPosition(result, tried)) {
    Trial& trial = attempt(*position, Side::Skipped);
    if (trial.reading) trial.side = sideOf(*trial.reading, bad);
    if (trial.side == Side::Good) result.lastGood = *position;
    if (trial.side == Side::Bad) result.firstBad = *position;
    onTrial(trial);
  }
  for (auto& [position, trial] : tried) result.trials.push_back(std::move(trial));
  return result;
}

}  // namespace tilefuzz::triage
