#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "triage/compare/measures.h"

namespace tilefuzz::triage::compare {
namespace {

using enum Measure;
using enum Trend;

TEST(Count, MustPassBothThresholdAndFloor) {
  const std::tuple<Measure, int, int, Trend> cases[] = {
      {Registers, 16, 19, Same},    {Registers, 16, 20, Worse},  {Registers, 100, 110, Same},
      {Registers, 100, 111, Worse}, {Registers, 20, 16, Better}, {Spills, 0, 4, Worse},
      {Spills, 0, 0, Same},         {Branches, 0, 1, Worse},     {Branches, 20, 21, Same}};
  for (const auto& [measure, base, head, trend] : cases)
    EXPECT_EQ(changeInCount(measure, base, head, {}).trend, trend) << base << " " << head;
  EXPECT_EQ(changeInCount(Branches, 20, 21, {.percent = 0}).trend, Worse);
  EXPECT_EQ(changeInCount(Branches, 20, 20, {.percent = 0}).trend, Same);
}

// Of 20 coins, at most 5 fall heads with a chance of 0.021, and at most 6 with one of 0.058.
TEST(MedianInterval, FollowsTheBinomialDistribution) {
  std::vector<double> values(20);
  std::iota(values.rbegin(), values.rend(), 1);
  EXPECT_THAT(*medianInterval(values, 0.05), testing::FieldsAre(6, 10.5, 15));
  EXPECT_THAT(*medianInterval(values, 2e-6), testing::FieldsAre(1, 10.5, 20));
  EXPECT_FALSE(medianInterval(values, 1e-6));
}

// One lap in ten is held up by another user of the GPU.
Change timed(std::mt19937& random, double slowdown, double noise, const Criteria& criteria) {
  const auto lap = [&](double time) {
    return time * std::lognormal_distribution(0.0, noise)(random) + (random() % 10 == 0 ? 2000 : 0);
  };
  std::vector<std::pair<double, double>> laps(40);
  for (auto& both : laps) both = {lap(100), lap(100 * slowdown)};
  return changeInTime(laps, criteria);
}

TEST(Time, SeesASlowdownThroughOutliers) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat.
  EXPECT_EQ(timed(random, 1.2, 0.02, {}).trend, Worse);
  EXPECT_EQ(timed(random, 0.8, 0.02, {}).trend, Better);
  EXPECT_EQ(timed(random, 1.03, 0.001, {}).trend, Same);
}

TEST(Time, SharesTheRiskOfAFalseAlarmAmongThePrograms) {
  constexpr int kPrograms = 2000;
  const auto alarms = [](int64_t programs) {
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat.
    int count = 0;
    for (int program = 0; program < kPrograms; ++program)
      count += timed(random, 1, 0.3, {.percent = 0, .programs = programs}).trend != Same;
    return count;
  };
  EXPECT_GT(alarms(1), 0);
  EXPECT_EQ(alarms(kPrograms), 0);
}

}  // namespace
}  // namespace tilefuzz::triage::compare
