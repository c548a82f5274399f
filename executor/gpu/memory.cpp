#include "executor/gpu/memory.h"

#include <algorithm>
#include <utility>

namespace tilefuzz::executor::gpu {
namespace {

// Addresses are plentiful, and a wrong stride jumps much further than a page.
constexpr size_t kGuardBytes = size_t{1} << 30;
constexpr size_t kLeastPinnedBytes = size_t{2} << 20;

}  // namespace

GuardedMemory::GuardedMemory(const Driver& driver, CUdevice device) : driver_(driver) {
  properties_.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties_.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  properties_.location.id = device;
  Driver::check(driver_.cuMemGetAllocationGranularity(&pageSize_, &properties_,
                                                      CU_MEM_ALLOC_GRANULARITY_MINIMUM),
                "use virtual memory on this GPU");
}

CUdeviceptr GuardedMemory::place(size_t island, size_t size, Guard guard) {
  if (island >= islands_.size()) islands_.resize(island + 1);
  Island& chosen = islands_[island];
  if (chosen.size <= size) {
    unmap(std::exchange(chosen, {}));
    chosen = map((size / pageSize_ + 1) * pageSize_);
  }
  return guard == Guard::Before ? chosen.start : chosen.start + chosen.size - size;
}

GuardedMemory::Island GuardedMemory::map(size_t size) const {
  CUdeviceptr reserved = 0;
  Driver::check(driver_.cuMemAddressReserve(&reserved, size + 2 * kGuardBytes, 0, 0, 0),
                "reserve device addresses");
  const Island island{reserved + kGuardBytes, size};
  CUmemGenericAllocationHandle pages = 0;
  Driver::check(driver_.cuMemCreate(&pages, size, &properties_, 0), "allocate device memory");
  Driver::check(driver_.cuMemMap(island.start, size, 0, pages, 0), "map device memory");
  driver_.cuMemRelease(pages);  // The mapping keeps them.
  const CUmemAccessDesc access{properties_.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  Driver::check(driver_.cuMemSetAccess(island.start, size, &access, 1), "open device memory");
  return island;
}

void GuardedMemory::unmap(Island island) const {
  if (island.size == 0) return;
  driver_.cuMemUnmap(island.start, island.size);
  driver_.cuMemAddressFree(island.start - kGuardBytes, island.size + 2 * kGuardBytes);
}

uint8_t* PinnedMemory::take(size_t size) {
  if (start_ == nullptr || size > size_) {
    if (start_ != nullptr) driver_.cuMemFreeHost(std::exchange(start_, nullptr));
    size_ = std::max(size + size / 2, kLeastPinnedBytes);
    Driver::check(driver_.cuMemAllocHost(&start_, size_), "allocate pinned memory");
  }
  return static_cast<uint8_t*>(start_);
}

}  // namespace tilefuzz::executor::gpu
