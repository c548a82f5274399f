// Where things lie. Each buffer and variable is a region of its own, far from all others, so an
// access that leaves one lands in none, and its upper address bits say which one it missed.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tilefuzz::executor::sim {

enum class Space : uint8_t { Generic, Global, Shared, Local, Const, Param };

// Addresses in the other spaces have 32 bits. As generic ones, they have their space above those.
constexpr bool hasWindow(Space space) { return space > Space::Global; }
constexpr uint64_t windowOf(Space space) {
  return hasWindow(space) ? static_cast<uint64_t>(space) << 32 : 0;
}
constexpr Space spaceOf(uint64_t genericAddress) {
  const bool inWindow = genericAddress >= windowOf(Space::Shared) &&
                        genericAddress < windowOf(Space::Param) + (uint64_t{1} << 32);
  return inWindow ? static_cast<Space>(genericAddress >> 32) : Space::Global;
}

// A region starts in the middle of its stretch of addresses. The first stretch stays empty, for
// null pointers and windows.
constexpr int stretchBits(Space space) { return space == Space::Global ? 40 : 19; }
constexpr uint64_t regionAddress(Space space, size_t index) {
  return (2 * index + 3) << (stretchBits(space) - 1);
}
constexpr size_t regionIndex(Space space, uint64_t address) {
  return (address >> stretchBits(space)) - 1;
}

inline constexpr size_t kMaxRegions = 8000;
inline constexpr int64_t kMaxWindowRegionBytes = int64_t{1} << 18;
inline constexpr int64_t kMaxGlobalBytes = int64_t{1} << 28;

// The widest access, and so the most alignment that a kernel can depend on.
inline constexpr int kMaxAccessBytes = 16;

// The first shared region is the dynamic one, which every `.extern` array names.
inline constexpr size_t kDynamicShared = 0;

// A thread's local memory is one region, a stack that grows up from here.
inline constexpr uint32_t kStackAddress = 1U << 24;
inline constexpr int64_t kMaxStackBytes = int64_t{1} << 19;
inline constexpr int64_t kFrameAlignment = 64;

// A function's address is this plus its index among the routines.
inline constexpr uint64_t kCodeAddress = 0x1000;

constexpr int64_t alignUp(int64_t bytes, int64_t alignment) {
  return (bytes + alignment - 1) / alignment * alignment;
}

}  // namespace tilefuzz::executor::sim
