#include "executor/sim/memory/race_detector.h"

#include <algorithm>

#include "executor/sim/machine/reporter.h"

namespace tilefuzz::executor::sim {
namespace {

// A list of twins or observers that is full stands for every thread.
constexpr size_t kMaxWitnesses = 128;

void addWitness(std::vector<Stamp>& witnesses, Stamp stamp) {
  if (witnesses.size() < kMaxWitnesses &&
      std::ranges::find(witnesses, stamp.thread, &Stamp::thread) == witnesses.end())
    witnesses.push_back(stamp);
}

bool followsAny(const Accessor& accessor, const std::vector<Stamp>& witnesses) {
  return witnesses.size() == kMaxWitnesses ||
         std::ranges::any_of(witnesses, [&](Stamp stamp) { return accessor.follows(stamp); });
}

void include(Span& accesses, const Accessor& accessor) {
  const Stamp& stamp = accessor.stamp;
  // No thread has learnt of another's access since the time last moved on.
  if (accesses.time != stamp.time && accessor.follows(accesses)) {
    accesses = {stamp.thread, stamp.thread, stamp.time};
  } else {
    accesses = {std::min(accesses.first, stamp.thread), std::max(accesses.last, stamp.thread),
                stamp.time};
  }
}

bool racesWithStrongWrite(const Accessor& accessor, const RareHistory& rare) {
  const bool sameBlock = blockOf(rare.strongWrite.thread) == blockOf(accessor.stamp.thread);
  const bool bothGridScoped = accessor.strength == Strength::Grid && !rare.strongWriteIsBlockScoped;
  if (accessor.isStrong() && (sameBlock || bothGridScoped)) return false;
  return !accessor.follows(rare.strongWrite) && !followsAny(accessor, rare.observers);
}

// The earlier write that a read races with, or null.
const Stamp* rivalOfRead(const Accessor& reader, const History& history, const RareHistory* rare) {
  if (!reader.follows(history.write) && !(rare && followsAny(reader, rare->twins)))
    return &history.write;
  return rare && racesWithStrongWrite(reader, *rare) ? &rare->strongWrite : nullptr;
}

// The earlier write that a write of another value races with, or null.
const Stamp* rivalOfWrite(const Accessor& writer, const History& history, const RareHistory* rare) {
  if (!writer.follows(history.write)) return &history.write;
  if (!rare) return nullptr;
  for (const Stamp& twin : rare->twins)
    if (!writer.follows(twin)) return &twin;
  return racesWithStrongWrite(writer, *rare) ? &rare->strongWrite : nullptr;
}

void noteRead(const Accessor& reader, Shadow& shadow, History& history) {
  if (!reader.isStrong()) {
    include(history.reads, reader);
    return;
  }
  RareHistory& rare = shadow.rare(history);
  include(rare.strongReads, reader);
  if (rare.strongWrite.time != kNever) addWitness(rare.observers, reader.stamp);
}

void noteRepeat(const Accessor& writer, Shadow& shadow, History& history) {
  if (writer.follows(history.write))
    noteRead(writer, shadow, history);
  else
    addWitness(shadow.rare(history).twins, writer.stamp);
}

// To update global memory in place, Triton may load a cell in one lane, shuffle the value, and
// store it from another. That store cannot overtake the load.
bool followsExchange(const LateWrite& write, const Accessor& earlier, Place place) {
  return place.region->space == Space::Global && earlier.sequence < write.lastExchange &&
         write.stamp.thread / kLanes == earlier.stamp.thread / kLanes;
}

// The first byte of a word that a mask selects.
Place firstByte(Place place, uint32_t mask) {
  return {place.region, place.word() * 4 + std::countr_zero(mask) / 8};
}

}  // namespace

struct RaceDetector::Write {
  const Accessor& writer;
  Place place;
  uint32_t mask;
  uint32_t bits;
};

Doubt RaceDetector::judgeRead(const Accessor& reader, Place place, uint32_t mask) {
  Shadow& shadow = *place.region->shadow;
  Doubt doubt;
  shadow.forEachPart(place.word(), mask, [&](History& history, uint32_t part) {
    if (const Stamp* rival = rivalOfRead(reader, history, shadow.findRare(history)))
      doubt |= {part, reporter_.racingRead(firstByte(place, part), reader.stamp, *rival, false)};
    noteRead(reader, shadow, history);
  });
  if (foreseen_.size() > 0) doubt |= foresee(reader, place, mask & ~doubt.bits);
  if (doubt && !options_.excusesUnusedReads)
    reporter_.doubtfulUse(reader.stamp, Use::Load, doubt.origin);
  return doubt;
}

Doubt RaceDetector::foresee(const Accessor& reader, Place place, uint32_t mask) {
  const Region& region = *place.region;
  const uint32_t unknown = region.doubts.empty() ? 0 : region.doubts[place.word()];
  Doubt doubt;
  while (const LateWrite* rival =
             findLateRival(reader, place, mask, region.words[place.word()], unknown)) {
    const uint32_t part = mask & rival->mask;
    doubt |= {part, reporter_.racingRead(firstByte(place, part), reader.stamp, rival->stamp, true)};
    mask &= ~part;
  }
  return doubt;
}

// A later write, unordered with this access, of something other than `bits`.
const LateWrite* RaceDetector::findLateRival(const Accessor& accessor, Place place, uint32_t mask,
                                             uint32_t bits, uint32_t unknown) const {
  const Stamp& stamp = accessor.stamp;
  const Span access{stamp.thread, stamp.thread, stamp.time};
  if (!options_.excusesSameValues) unknown = ~0U;
  for (const LateWrite& late : foreseen_.from(place, accessor.sequence)) {
    const bool differs = (((late.bits ^ bits) | unknown) & late.mask & mask) != 0;
    if (differs && late.stamp.thread != stamp.thread && !(late.isStrong && accessor.isStrong()) &&
        !late.view->seen.covers(access) && !followsExchange(late, accessor, place))
      return &late;
  }
  return nullptr;
}

void RaceDetector::judgeWrite(const Accessor& writer, Place place, uint32_t mask, uint32_t bits,
                              uint32_t changed) {
  place.region->shadow->forEachPart(place.word(), mask, [&](History& history, uint32_t part) {
    const Write write{writer, place, part, bits};
    if ((changed & part) != 0 || !options_.excusesSameValues)
      change(write, history);
    else
      repeat(write, history);
  });
}

void RaceDetector::change(const Write& write, History& history) {
  const Accessor& writer = write.writer;
  Shadow& shadow = *write.place.region->shadow;
  RareHistory* rare = shadow.findRare(history);
  const Stamp* rival = rivalOfWrite(writer, history, rare);
  if (rival || !writer.follows(history.reads) ||
      (rare && !writer.isStrong() && !writer.follows(rare->strongReads)))
    recordLate(write);
  if (rival) reporter_.writesRace(firstByte(write.place, write.mask), *rival, writer.stamp);
  if (writer.isStrong()) {
    rare = &shadow.rare(history);
    rare->strongWrite = writer.stamp;
    rare->strongWriteIsBlockScoped = writer.strength == Strength::Block;
    rare->observers.clear();
  } else {
    history.write = writer.stamp;
    if (rare) *rare = {};
  }
}

// A write that changes nothing in this order of the threads may still do so in another.
void RaceDetector::repeat(const Write& write, History& history) {
  const Accessor& writer = write.writer;
  if (!writer.follows(history.write) && !writer.follows(history.reads)) recordLate(write);
  // A copy counts from when it lands.
  if (writer.stamp.time == kInFlight) return;
  if (foreseen_.size() > 0) {
    if (const LateWrite* rival = findLateRival(writer, write.place, write.mask, write.bits, 0))
      reporter_.writesRace(firstByte(write.place, write.mask), writer.stamp, rival->stamp);
  }
  noteRepeat(writer, *write.place.region->shadow, history);
}

void RaceDetector::land(const Accessor& copier, Place place) {
  Shadow& shadow = *place.region->shadow;
  shadow.forEachPart(place.word(), ~0U, [&](History& history, uint32_t) {
    if (history.write.time == kInFlight && history.write.thread == copier.stamp.thread)
      history.write.time = copier.stamp.time;
    else
      noteRepeat(copier, shadow, history);
  });
}

void RaceDetector::recordLate(const Write& write) {
  const Accessor& writer = write.writer;
  lateWrites_.add(write.place, {writer.sequence, writer.stamp, *writer.view, writer.isStrong(),
                                write.bits, write.mask, writer.lastExchange});
}

}  // namespace tilefuzz::executor::sim
