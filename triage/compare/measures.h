// What two compilers are compared in, and what difference counts. Less is better in each.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tilefuzz::triage::compare {

enum class Measure : uint8_t { Registers, Live, Spills, Shared, Branches, Time };

struct MeasureInfo {
  Measure measure;
  std::string_view name;
  std::string_view title;
  double percent;  // By default, a difference counts if it is more than this
  double least;    // and at least this.
};

// In the order of the enumeration. Any change to a kernel may move its allocation by a few
// registers.
inline constexpr auto kMeasures = std::to_array<MeasureInfo>({
    {Measure::Registers, "registers", "registers", 10, 4},
    {Measure::Live, "live", "peak live registers", 10, 4},
    {Measure::Spills, "spills", "spills (bytes)", 10, 1},
    {Measure::Shared, "shared", "shared memory (bytes)", 10, 1},
    {Measure::Branches, "branches", "branches", 10, 1},
    {Measure::Time, "time", "time (microseconds)", 5, 0.1},
});

[[nodiscard]] constexpr const MeasureInfo& infoOf(Measure measure) {
  return kMeasures[static_cast<size_t>(measure)];
}

struct Criteria {
  std::set<Measure> measures;
  std::optional<double> percent;  // In place of each measure's own.
  int64_t programs = 1;           // How many are timed, which share the risk of a false alarm.
};

// That a whole comparison flags the time of any program whose sides are equally fast.
inline constexpr double kRisk = 0.01;

// For the ratio of the head's time to the base's.
struct Interval {
  double low = 0;
  double middle = 0;
  double high = 0;
};

enum class Trend : uint8_t { Same, Better, Worse };

// One measure of one program.
struct Change {
  Measure measure = Measure::Registers;
  double base = 0;
  double head = 0;
  Trend trend = Trend::Same;
  std::optional<Interval> ratio;  // Of a time.
};

[[nodiscard]] Change changeInCount(Measure measure, int64_t base, int64_t head,
                                   const Criteria& criteria);
// Each lap holds the base's time and the head's. The whole interval must pass the threshold.
[[nodiscard]] Change changeInTime(std::span<const std::pair<double, double>> laps,
                                  const Criteria& criteria);

// The median, and two of the values between which the true one lies but for that risk. It assumes
// no distribution, since another user of the GPU adds times of any length. Nothing if the values
// are too few.
[[nodiscard]] std::optional<Interval> medianInterval(std::vector<double> values, double risk);

// "registers 32 -> 40".
[[nodiscard]] std::string describe(const Change& change);

}  // namespace tilefuzz::triage::compare
