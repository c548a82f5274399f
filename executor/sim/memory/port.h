// One step's way to memory. It finds what each lane addresses, checks the access, and carries
// values with their doubts to and fro.
#pragma once

#include <cstdint>

#include "executor/sim/machine/warp.h"
#include "executor/sim/memory/race_detector.h"
#include "executor/sim/memory/region.h"

namespace tilefuzz::executor::sim {

enum class Intent : uint8_t { Read, Write, Update };

// The address of each lane. One that is doubtful is reported.
[[nodiscard]] PerLane<uint64_t> evaluate(Warp& warp, LaneMask lanes, const Address& address);

class Port {
 public:
  Port(Warp& warp, Intent intent, Strength strength = Strength::Plain);

  // Reports an access that is misaligned, out of bounds or not allowed, and gives it no region.
  [[nodiscard]] Place locate(int lane, Space space, uint64_t address, uint32_t bytes) {
    return locate(lane, space, address, bytes, bytes);
  }
  [[nodiscard]] Place locate(int lane, Space space, uint64_t address, uint32_t bytes,
                             uint32_t alignment);

  // These take the bits that `mask` selects, counted from the place, and within one word.
  [[nodiscard]] Value read(int lane, Place place, uint32_t mask);
  void write(int lane, Place place, uint32_t mask, Value value);
  // The doubt in a non-coherent load, which need not see what the kernel itself has written.
  [[nodiscard]] Doubt staleness(int lane, Place place, uint32_t mask);
  // The reading half of an atomic operation that goes on to write.
  [[nodiscard]] Value readToUpdate(int lane, Place place, uint32_t mask);
  // What is there, with no check and no trace.
  [[nodiscard]] static uint32_t peek(Place place) {
    return place.region->words[place.word()] >> place.shift();
  }

  // Its writes are in flight until they land.
  void startCopies() { accessor_.stamp.time = kInFlight; }
  void land(int lane, Place place, Pc copy);

  // A strong read orders its thread after all that was released before a strong write to the word.
  void acquire(int lane, Place place);
  void publish(int lane, Place place);

 private:
  const Accessor& accessorOf(int lane);
  Doubt storedDoubt(int lane, Place place, uint32_t mask);
  bool admit(int lane, Region& region, int64_t offset, uint32_t bytes);

  Warp& warp_;
  Grid& grid_;
  Intent intent_;
  bool inRetryLoop_;
  Accessor accessor_;
};

}  // namespace tilefuzz::executor::sim
