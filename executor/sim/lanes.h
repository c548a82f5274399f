// A warp's 32 lanes as one value. Loops over a plane have a fixed length, so they vectorise.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace tilefuzz::executor::sim {

inline constexpr int kLanes = 32;

using LaneMask = uint32_t;
inline constexpr LaneMask kAllLanes = ~LaneMask{0};

template <class T>
using PerLane = std::array<T, kLanes>;

// 32 bits of each lane.
struct alignas(32) Plane : PerLane<uint32_t> {};

constexpr LaneMask laneBit(int lane) { return LaneMask{1} << lane; }
constexpr bool hasLane(LaneMask lanes, int lane) { return (lanes & laneBit(lane)) != 0; }
constexpr int firstLane(LaneMask lanes) { return std::countr_zero(lanes); }

// The lowest `count` bits, for a count from 0 to 64.
constexpr uint64_t lowBits(int count) {
  return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

constexpr int64_t signExtend(uint64_t value, int bits) {
  return static_cast<int64_t>(value << (64 - bits)) >> (64 - bits);
}

// Some bits of a word, as a number.
constexpr int64_t fieldOf(uint32_t word, int shift, int bits, bool hasSign) {
  return hasSign ? signExtend(word >> shift, bits)
                 : static_cast<int64_t>(word >> shift & lowBits(bits));
}

// for (const int lane : LanesOf(mask))
class LanesOf {
 public:
  explicit constexpr LanesOf(LaneMask lanes) : rest_(lanes) {}

  [[nodiscard]] constexpr LanesOf begin() const { return *this; }
  [[nodiscard]] static constexpr LanesOf end() { return LanesOf(0); }
  constexpr int operator*() const { return firstLane(rest_); }
  constexpr void operator++() { rest_ &= rest_ - 1; }
  constexpr bool operator==(const LanesOf&) const = default;

 private:
  LaneMask rest_;
};

// SSE2 cannot shift each element by its own count, but it can mask by a table.
inline constexpr Plane kLaneBits = [] {
  Plane bits{};
  for (int lane = 0; lane < kLanes; ++lane) bits[lane] = laneBit(lane);
  return bits;
}();

// The lanes in which a predicate holds.
inline LaneMask lanesWhere(const Plane& predicate) {
  LaneMask lanes = 0;
#pragma clang loop vectorize(enable) unroll(disable)
  for (int lane = 0; lane < kLanes; ++lane) lanes |= -(predicate[lane] & 1) & kLaneBits[lane];
  return lanes;
}

inline void blend(Plane& __restrict into, const Plane& __restrict from, LaneMask lanes) {
#pragma clang loop vectorize(enable) unroll(disable)
  for (int lane = 0; lane < kLanes; ++lane) {
    const uint32_t keep = (lanes & kLaneBits[lane]) == 0 ? ~0U : 0U;
    into[lane] = (into[lane] & keep) | (from[lane] & ~keep);
  }
}

}  // namespace tilefuzz::executor::sim
