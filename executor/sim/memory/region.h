// A buffer, a variable, a parameter or a thread's stack, held as 32-bit words.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "executor/sim/address_map.h"
#include "executor/sim/doubt.h"
#include "launch/buffer.h"

namespace tilefuzz::executor::sim {

class Shadow;

inline constexpr uint32_t kPoisonWord = launch::kPoisonByte * 0x01010101U;

struct Region {
  std::string_view name;
  Space space = Space::Global;
  bool isWritable = false;
  // The offsets of its bytes. Only a buffer of low alignment starts past 0.
  uint32_t begin = 0;
  uint32_t end = 0;
  std::vector<uint32_t> words;
  // The doubtful bits of each word. Empty if there never are any.
  std::vector<uint32_t> doubts;
  // Why the doubtful bits that were stored are so. Empty until some are.
  std::vector<Origin> origins;
  Shadow* shadow = nullptr;  // Null unless threads can race on it.
  uint64_t identity = 0;     // The same each time that the launch is run.

  // These two keep the memory that it has. Contents past those given are zero.
  void holdWritten(int64_t bytes, std::span<const uint8_t> contents);
  void holdUnwritten(int64_t bytes);

  // Moves the end of a stack, and makes the bytes from `from` to there unwritten.
  void growStack(uint32_t from, uint32_t newEnd);

  [[nodiscard]] std::span<const uint8_t> contents() const;
};

// A byte of a region. An access that failed has no region.
struct Place {
  Region* region = nullptr;
  uint32_t offset = 0;

  bool operator==(const Place&) const = default;

  [[nodiscard]] uint32_t word() const { return offset / 4; }
  [[nodiscard]] int shift() const { return static_cast<int>(offset % 4) * 8; }
  [[nodiscard]] Place wordsOn(size_t count) const {
    return {region, offset + 4 * static_cast<uint32_t>(count)};
  }
};

}  // namespace tilefuzz::executor::sim
