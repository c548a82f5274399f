// Device memory with nothing mapped around it, and the host memory that fills it.
//
// Mapping costs more than a small kernel does, so both are kept from one job to the next.
#pragma once

#include <cstdint>
#include <vector>

#include "executor/gpu/driver.h"
#include "executor/gpu/job.h"

namespace tilefuzz::executor::gpu {

// Islands of mapped pages, each far from any other mapping. What is left when the process ends is
// freed with it.
class GuardedMemory {
 public:
  GuardedMemory(const Driver& driver, CUdevice device);

  // The address of `size` bytes that touch one shore of the island with this number.
  [[nodiscard]] CUdeviceptr place(size_t island, size_t size, Guard guard);

 private:
  struct Island {
    CUdeviceptr start = 0;
    size_t size = 0;
  };

  [[nodiscard]] Island map(size_t size) const;
  void unmap(Island island) const;

  const Driver& driver_;
  CUmemAllocationProp properties_{};
  size_t pageSize_ = 0;
  std::vector<Island> islands_;
};

// Copies to and from pinned memory are queued, where any other would wait for the GPU.
class PinnedMemory {
 public:
  explicit PinnedMemory(const Driver& driver) : driver_(driver) {}

  // It overlaps or replaces what an earlier call gave.
  [[nodiscard]] uint8_t* take(size_t size);

 private:
  const Driver& driver_;
  void* start_ = nullptr;
  size_t size_ = 0;
};

}  // namespace tilefuzz::executor::gpu
