#include "triage/compare/measures.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace tilefuzz::triage::compare {
namespace {

// `low` and `high` bound the head's value.
Trend trendOf(Measure measure, double base, double low, double high, const Criteria& criteria) {
  const MeasureInfo& info = infoOf(measure);
  const auto exceeds = [&](double more, double less) {
    return more - less >= info.least &&
           100 * (more - less) > less * criteria.percent.value_or(info.percent);
  };
  if (exceeds(low, base)) return Trend::Worse;
  return exceeds(base, high) ? Trend::Better : Trend::Same;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace

Change changeInCount(Measure measure, int64_t base, int64_t head, const Criteria& criteria) {
  Change change{measure, static_cast<double>(base), static_cast<double>(head)};
  change.trend = trendOf(measure, change.base, change.head, change.head, criteria);
  return change;
}

Change changeInTime(std::span<const std::pair<double, double>> laps, const Criteria& criteria) {
  std::vector<double> bases;
  std::vector<double> heads;
  std::vector<double> ratios;
  for (const auto& [base, head] : laps) {
    bases.push_back(base);
    heads.push_back(head);
    ratios.push_back(base > 0 ? head / base : 1);
  }
  Change change{Measure::Time, median(bases), median(heads)};
  change.ratio = medianInterval(ratios, kRisk / static_cast<double>(criteria.programs));
  if (change.ratio)
    change.trend = trendOf(Measure::Time, change.base, change.base * change.ratio->low,
                           change.base * change.ratio->high, criteria);
  return change;
}

std::optional<Interval> medianInterval(std::vector<double> values, double risk) {
  std::ranges::sort(values);
  const size_t count = values.size();
  // Each value falls below the true median as a coin falls heads. So the one at `rank` lies above
  // it with the chance of at most `rank` heads.
  std::optional<Interval> interval;
  double exactly = std::ldexp(1.0, -static_cast<int>(count));
  double atMost = exactly;
  for (size_t rank = 0; 2 * rank < count && 2 * atMost <= risk; ++rank) {
    interval = {values[rank], 0, values[count - 1 - rank]};
    exactly *= static_cast<double>(count - rank) / static_cast<double>(rank + 1);
    atMost += exactly;
  }
  if (interval) interval->middle = median(std::move(values));
  return interval;
}

std::string describe(const Change& change) {
  const std::string_view name = infoOf(change.measure).name;
  if (change.measure != Measure::Time)
    return fmt::format("{} {} -> {}", name, change.base, change.head);
  std::string text = fmt::format("{} {:.2f} -> {:.2f} us", name, change.base, change.head);
  if (const std::optional<Interval>& ratio = change.ratio)
    text += fmt::format(" ({:+.1f}% to {:+.1f}%)", 100 * (ratio->low - 1), 100 * (ratio->high - 1));
  return text;
}

}  // namespace tilefuzz::triage::compare
