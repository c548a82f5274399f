// Random choices that are the same on every machine, which the standard distributions are not.
#pragma once

#include <cassert>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <utility>
#include <vector>

namespace tilefuzz::generator {

template <class T>
struct Weighted {
  T value;
  int weight;
};

// SplitMix64.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t next() {
    uint64_t z = state_ += 0x9E3779B97F4A7C15;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
    return z ^ (z >> 31);
  }

  // Both ends are included.
  int64_t between(int64_t lo, int64_t hi) {
    assert(lo <= hi);
    return lo + static_cast<int64_t>(next() % static_cast<uint64_t>(hi - lo + 1));
  }
  bool chance(double probability) {
    return static_cast<double>(next() >> 11) * 0x1p-53 < probability;
  }
  // For choices that are too small for odds of their own.
  bool rarely() { return chance(0.15); }
  bool sometimes() { return chance(0.3); }
  bool coin() { return chance(0.5); }
  bool mostly() { return chance(0.77); }

  template <class Items>
  auto pick(const Items& items) {
    return *std::next(std::begin(items), between(0, std::ssize(items) - 1));
  }
  template <class T>
  T pick(std::initializer_list<T> items) {
    return items.begin()[between(0, std::ssize(items) - 1)];
  }

  // One row of a table, in proportion to `weightOf`. Null if all weigh nothing.
  template <class Table, class WeightOf>
  auto* row(Table&& table, const WeightOf& weightOf) {
    int64_t total = 0;
    for (const auto& each : table) total += weightOf(each);
    decltype(&*std::begin(table)) chosen = nullptr;
    int64_t left = total == 0 ? -1 : between(0, total - 1);
    for (auto each = std::begin(table); left >= 0; ++each) {
      chosen = &*each;
      left -= weightOf(*each);
    }
    return chosen;
  }
  // One value of a table of `Weighted`.
  template <class Table>
  auto draw(const Table& table) {
    return row(table, [](const auto& each) { return each.weight; })->value;
  }

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (int64_t last = std::ssize(items) - 1; last > 0; --last)
      std::swap(items[last], items[between(0, last)]);
  }

 private:
  uint64_t state_;
};

}  // namespace tilefuzz::generator
