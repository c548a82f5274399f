#include "executor/sim/memory/port.h"

#include "executor/sim/machine/block.h"
#include "executor/sim/machine/grid.h"

namespace tilefuzz::executor::sim {
namespace {

// That of making a view, beside one step for each of its runs.
constexpr uint64_t kViewCost = 24;

Value shiftedDown(uint32_t bits, Doubt doubt, Place place, uint32_t mask) {
  return {bits >> place.shift() & mask, {doubt.bits >> place.shift(), doubt.origin}};
}

// Compilers spill anything, and move a tile's padding or a dead tile through shared memory.
bool mayHoldDoubt(const Region& region) {
  return region.space == Space::Local || region.space == Space::Shared;
}

}  // namespace

PerLane<uint64_t> evaluate(Warp& warp, LaneMask lanes, const Address& address) {
  warp.rely(address.base, lanes, Use::Address);
  const Plane& low = warp.registers[address.base.slot];
  PerLane<uint64_t> result;
  if (address.base.isWide()) {
    const Plane& high = warp.registers[address.base.slot + 1];
    for (int lane = 0; lane < kLanes; ++lane)
      result[lane] = (uint64_t{high[lane]} << 32 | low[lane]) + address.offset;
  } else {
    for (int lane = 0; lane < kLanes; ++lane) result[lane] = low[lane] + address.offset;
  }
  return result;
}

Port::Port(Warp& warp, Intent intent, Strength strength)
    : warp_(warp),
      grid_(warp.grid()),
      intent_(intent),
      inRetryLoop_(grid_.retryLoops.contains(warp.site())),
      accessor_{.stamp = {.time = grid_.now(), .pc = warp.site()},
                .strength = strength,
                .barrierTime = warp.block().barrierTime(),
                .sequence = grid_.work,
                .lastExchange = warp.lastExchange} {}

const Accessor& Port::accessorOf(int lane) {
  accessor_.stamp.thread = warp_.thread(lane);
  accessor_.view = &warp_.views[lane];
  return accessor_;
}

Place Port::locate(int lane, Space space, uint64_t address, uint32_t bytes, uint32_t alignment) {
  if (space == Space::Generic) space = spaceOf(address);
  if (hasWindow(space)) address = static_cast<uint32_t>(address);
  Region* region = &warp_.stacks[lane].memory;
  uint64_t offset = address - kStackAddress;
  if (space != Space::Local) {
    const std::span<Region> regions =
        space == Space::Shared ? warp_.block().shared() : grid_.regions(space);
    const size_t index = regionIndex(space, address);
    region = index < regions.size() ? &regions[index] : nullptr;
    offset = address - regionAddress(space, index);
  }
  if (!region) [[unlikely]] {
    grid_.reporter.wildAccess(warp_.stamp(lane), space, address);
    return {};
  }
  const auto start = static_cast<int64_t>(offset);
  const bool isOrdinary = start >= region->begin && start + bytes <= region->end &&
                          (intent_ == Intent::Read || region->isWritable);
  if (!isOrdinary && !admit(lane, *region, start, bytes)) [[unlikely]]
    return {};

  if ((address & (alignment - 1)) != 0) [[unlikely]] {
    grid_.reporter.misaligned(warp_.stamp(lane), {region, static_cast<uint32_t>(start)}, alignment);
    return {};
  }
  return {region, static_cast<uint32_t>(start)};
}

// Reports what is wrong with an access that is not wholly within its region, or not allowed there.
// Returns whether it can go ahead.
bool Port::admit(int lane, Region& region, int64_t offset, uint32_t bytes) {
  const Stamp stamp = warp_.stamp(lane);
  const bool overlaps = offset + bytes > region.begin && offset < region.end;
  if (overlaps && intent_ != Intent::Read && !region.isWritable) {
    grid_.reporter.readOnly(
        stamp, {&region, static_cast<uint32_t>(std::max<int64_t>(offset, region.begin))});
    return false;
  }
  // LLVM widens loads, and before PTX 8.3 does not mark what it added. That reads as unwritten.
  if (overlaps && intent_ == Intent::Read && region.space == Space::Shared) return true;
  // An atomic operation on a last byte takes its whole word. So does the load before a retry loop,
  // which must go ahead even while it is not yet known for one.
  const bool isPartialWord = overlaps && bytes == 4;
  if (!isPartialWord || (intent_ != Intent::Update && !inRetryLoop_))
    grid_.reporter.outOfBounds(stamp, region, offset, bytes, intent_ != Intent::Read);
  return isPartialWord;
}

Doubt Port::storedDoubt(int lane, Place place, uint32_t mask) {
  const Region& region = *place.region;
  const uint32_t bits = region.doubts.empty() ? 0 : region.doubts[place.word()] & mask;
  if (bits == 0) return {};
  if (place.word() < region.origins.size() && region.origins[place.word()] != Origin{})
    return {bits, region.origins[place.word()]};
  const Place byte{place.region, place.word() * 4 + std::countr_zero(bits) / 8};
  return {bits, grid_.reporter.unwrittenRead(byte, warp_.stamp(lane))};
}

Value Port::read(int lane, Place place, uint32_t mask) {
  Doubt doubt;
  if (!inRetryLoop_) {
    const uint32_t inWord = mask << place.shift();
    doubt = storedDoubt(lane, place, inWord);
    if (place.region->shadow) doubt |= grid_.races.read(accessorOf(lane), place, inWord);
  }
  return shiftedDown(place.region->words[place.word()], doubt, place, mask);
}

Doubt Port::staleness(int lane, Place place, uint32_t mask) {
  Shadow* shadow = place.region->shadow;
  Doubt doubt;
  if (!shadow) return doubt;
  shadow->forEachPart(place.word(), mask << place.shift(), [&](History& history, uint32_t part) {
    const RareHistory* rare = shadow->findRare(history);
    const Stamp& write = rare && history.write.time == kNever ? rare->strongWrite : history.write;
    if (write.time != kNever)
      doubt |= {part >> place.shift(), grid_.reporter.staleRead(place, warp_.stamp(lane), write)};
  });
  return doubt;
}

// Any write that races with this read races with the write that follows it too, and shows there.
// Only if the bytes are still unwritten would that come too late to be the first finding.
Value Port::readToUpdate(int lane, Place place, uint32_t mask) {
  const uint32_t inWord = mask << place.shift();
  Doubt doubt = inRetryLoop_ ? Doubt() : storedDoubt(lane, place, inWord);
  if (doubt && place.region->shadow) doubt |= grid_.races.foresee(accessorOf(lane), place, inWord);
  return shiftedDown(place.region->words[place.word()], doubt, place, mask);
}

void Port::write(int lane, Place place, uint32_t mask, Value value) {
  Region& region = *place.region;
  const uint32_t word = place.word();
  const uint32_t inWord = mask << place.shift();
  uint32_t bits = value.bits << place.shift();
  uint32_t doubtful = value.doubt.bits << place.shift() & inWord;
  if (doubtful != 0 && !mayHoldDoubt(region)) {
    grid_.reporter.doubtfulUse(warp_.stamp(lane), Use::Store, value.doubt.origin);
    doubtful = 0;
  }
  if (region.shadow) {
    // Two writes of doubtful bits count as writes of the same value.
    bits = (bits & ~doubtful) | (kPoisonWord & doubtful);
    const uint32_t wasDoubtful = region.doubts.empty() ? 0 : region.doubts[word];
    const uint32_t changed = ((region.words[word] ^ bits) | (wasDoubtful ^ doubtful)) & inWord;
    grid_.races.write(accessorOf(lane), place, inWord, bits, changed);
    grid_.changes += changed != 0 ? 1 : 0;
    warp_.lastStores[lane] = warp_.site();
  }
  region.words[word] = (region.words[word] & ~inWord) | (bits & inWord);
  if (!region.doubts.empty()) region.doubts[word] = (region.doubts[word] & ~inWord) | doubtful;
  if (doubtful != 0) {
    region.origins.resize(region.words.size(), Origin{});
    Origin& origin = region.origins[word];
    const bool holdsOthers = (region.doubts[word] & ~inWord) != 0;
    origin = holdsOthers ? std::max(origin, value.doubt.origin) : value.doubt.origin;
  }
}

void Port::land(int lane, Place place, Pc copy) {
  accessor_.stamp.pc = copy;
  grid_.races.land(accessorOf(lane), place);
}

// PTX also asks for a fence after the read. Common code has none and works, so none is needed here.
void Port::acquire(int lane, Place place) {
  const Shadow* shadow = place.region->shadow;
  if (!shadow || shadow->publications.empty()) return;
  const auto found = shadow->publications.find(place.word());
  if (found == shadow->publications.end()) return;
  const auto& [released, block] = found->second;
  const Clock& visible = block == blockOf(warp_.thread(lane)) ? released.toBlock : released.toGrid;
  const View& view = *warp_.views[lane];
  if (view.seen.includes(visible) && view.released.toGrid.includes(released.toGrid)) return;
  auto joined = std::make_shared<View>(View{visible, {visible, released.toGrid}});
  joined->join(view);
  grid_.surcharge += kViewCost + joined->seen.size();
  warp_.views[lane] = std::move(joined);
}

void Port::publish(int lane, Place place) {
  const Released& mine = warp_.views[lane]->released;
  if (!place.region->shadow || mine.toBlock.empty()) return;
  auto& [released, block] = place.region->shadow->publications[place.word()];
  if (block != blockOf(warp_.thread(lane))) released.toBlock = released.toGrid;
  block = blockOf(warp_.thread(lane));
  released.toBlock.join(mine.toBlock);
  released.toGrid.join(mine.toGrid);
}

}  // namespace tilefuzz::executor::sim
