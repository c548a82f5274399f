#include "executor/sim/memory/hindsight.h"

#include <algorithm>

namespace tilefuzz::executor::sim {
namespace {

// Bounds on memory and time. Past them a race can be missed, but none is invented.
constexpr size_t kMaxLateWrites = 1 << 20;
constexpr ptrdiff_t kLookAhead = 64;

uint64_t keyOf(Place place) { return place.region->identity + place.word(); }

}  // namespace

void LateWrites::add(Place place, LateWrite write) {
  if (size_ == kMaxLateWrites) return;
  byWord_[keyOf(place)].push_back(std::move(write));
  ++size_;
}

std::span<const LateWrite> LateWrites::from(Place place, uint64_t sequence) const {
  const auto found = byWord_.find(keyOf(place));
  if (found == byWord_.end()) return {};
  const std::vector<LateWrite>& writes = found->second;
  const auto first = std::ranges::lower_bound(writes, sequence, {}, &LateWrite::sequence);
  return {first, first + std::min(kLookAhead, writes.end() - first)};
}

}  // namespace tilefuzz::executor::sim
