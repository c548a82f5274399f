#include "campaign/tally.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace tilefuzz::campaign {
namespace {

constexpr std::string_view kMicroseconds = "microseconds";
constexpr double kMicrosecondsInSecond = 1e6;

std::string histogramOf(const std::string& stage) { return "histogram " + stage; }

// Padded, so that the names sort as the times do.
std::string bucketOf(int64_t microseconds) {
  int64_t unit = 1;
  while (microseconds / unit >= 100) unit *= 10;
  return fmt::format("{:012}", (microseconds + unit / 2) / unit * unit);
}

}  // namespace

int64_t addCounts(int64_t one, int64_t other) {
  return std::clamp(one + other, -kMostCount, kMostCount);
}

int64_t sumOf(const Counts& counts) {
  int64_t sum = 0;
  for (const auto& [name, amount] : counts) sum = addCounts(sum, amount);
  return sum;
}

void Tally::add(std::string_view topic, const std::string& name, int64_t amount) {
  int64_t& count = topics[std::string(topic)][name];
  count = addCounts(count, amount);
}

void Tally::add(const Tally& other) {
  for (const auto& [topic, names] : other.topics) {
    Counts& own = topics[topic];
    for (const auto& [name, amount] : names) own[name] = addCounts(own[name], amount);
  }
}

void Tally::addTime(const std::string& stage, double seconds) {
  const int64_t microseconds = std::llround(seconds * kMicrosecondsInSecond);
  add(kMicroseconds, stage, microseconds);
  add(histogramOf(stage), bucketOf(microseconds));
}

Counts Tally::counts(std::string_view topic) const {
  const auto found = topics.find(topic);
  return found == topics.end() ? Counts() : found->second;
}

int64_t Tally::count(std::string_view topic, std::string_view name) const {
  const auto names = topics.find(topic);
  if (names == topics.end()) return 0;
  const auto found = names->second.find(std::string(name));
  return found == names->second.end() ? 0 : found->second;
}

int64_t Tally::total(std::string_view topic) const { return sumOf(counts(topic)); }

std::map<std::string, Timing> Tally::timings() const {
  std::map<std::string, Timing> result;
  for (const auto& [stage, microseconds] : counts(kMicroseconds)) {
    Timing& timing = result[stage] = {.total = microseconds / kMicrosecondsInSecond};
    int64_t below = (total(histogramOf(stage)) + 1) / 2;
    for (const auto& [bucket, amount] : counts(histogramOf(stage))) {
      if (below > 0) timing.median = std::strtod(bucket.c_str(), nullptr) / kMicrosecondsInSecond;
      below = addCounts(below, -amount);
    }
  }
  return result;
}

void addVerdict(Tally& tally, const Judgement& judgement) {
  const std::string name(nameOf(judgement.verdict));
  tally.add(topic::kVerdicts, name);
  if (judgement.verdict != Verdict::Match && !isFinding(judgement.verdict))
    tally.add(topic::kUnjudged, name + " " + judgement.kind);
}

}  // namespace tilefuzz::campaign
