// Bits that a kernel must not rely on, because nothing wrote them or because they were read in a
// race. They travel with values, and count only where a value is used.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>

namespace tilefuzz::executor::sim {

// Where doubtful bits came from. Of two origins, the greater is the better explanation.
class Origin {
 public:
  enum class Cause : uint8_t { None, UnwrittenRegister, AbsentLane, UnwrittenMemory, Race };

  Origin() = default;
  // The index is a register's slot, the step that read an absent lane, or the reporter's number
  // for a read of memory.
  constexpr Origin(Cause cause, uint32_t index)
      : code_(static_cast<uint32_t>(cause) << kIndexBits | index) {}

  [[nodiscard]] constexpr Cause cause() const { return static_cast<Cause>(code_ >> kIndexBits); }
  [[nodiscard]] constexpr uint32_t index() const { return code_ & ((1U << kIndexBits) - 1); }
  constexpr auto operator<=>(const Origin&) const = default;

 private:
  static constexpr int kIndexBits = 29;
  uint32_t code_;
};

struct Doubt {
  uint64_t bits = 0;
  Origin origin{};

  explicit operator bool() const { return bits != 0; }

  Doubt& operator|=(const Doubt& other) {
    if (!other) return *this;
    origin = bits == 0 ? other.origin : std::max(origin, other.origin);
    bits |= other.bits;
    return *this;
  }

  [[nodiscard]] Doubt within(uint64_t mask) const { return {bits & mask, origin}; }
  // The doubt in a value of which every bit may depend on these.
  [[nodiscard]] Doubt spread() const { return {bits == 0 ? 0 : ~uint64_t{0}, origin}; }
};

// What one lane holds in a register, or has read from memory.
struct Value {
  uint64_t bits = 0;
  Doubt doubt;
};

}  // namespace tilefuzz::executor::sim
