// Adds up floats that a compiler may add in any order.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>

#include "oracle/value.h"

namespace tilefuzz::oracle {

// Stands for the grain of zero, which is a multiple of everything. Two of them fit in an int16_t.
inline constexpr int16_t kNoGrain = 8000;

// The greatest e such that a normal number is a multiple of 2^e.
inline int16_t grainOf(double real) {
  if (real == 0) return kNoGrain;
  constexpr int kFractionBits = std::numeric_limits<double>::digits - 1;
  constexpr int kBias = std::numeric_limits<double>::max_exponent - 1;
  const auto bits = static_cast<uint64_t>(wordOf(std::abs(real)));
  const int unusedBits = std::min(std::countr_zero(bits), kFractionBits);
  return static_cast<int>(bits >> kFractionBits) - kBias - kFractionBits + unusedBits;
}

struct FloatSum {
  double value = 0;
  Interval range;
  double magnitudes = 0;
  int64_t terms = 0;
  int grain = kNoGrain;
  int precision = std::numeric_limits<double>::digits;  // That of the adder, if below the type's.
  Accuracy accuracy = Accuracy::Exact;

  // A term that is itself a sum brings its own terms.
  void add(const Lane& term);
  void add(const FloatSum& other);

  // Fails unless every order gives the exact sum, or a term has an error bound. Then the bound of
  // the result covers every order.
  [[nodiscard]] Lane result(const FloatType& type) const;
};

// The lane as a plain number, once no compiler can mix more terms into it.
[[nodiscard]] inline Lane withoutTerms(Lane lane) {
  lane.note.terms = 0;
  return lane;
}

}  // namespace tilefuzz::oracle
