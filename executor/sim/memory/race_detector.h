// Decides which accesses to shared and global memory race. A read that races gets a doubtful value.
// Two writes that race end the run, unless they write the same value.
#pragma once

#include <algorithm>
#include <cstdint>

#include "executor/sim/doubt.h"
#include "executor/sim/memory/hindsight.h"
#include "executor/sim/memory/shadow.h"
#include "executor/sim/simulator.h"

namespace tilefuzz::executor::sim {

class Reporter;

// Atomic and volatile accesses are strong. Two strong accesses do not race within their scope.
enum class Strength : uint8_t { Plain, Block, Grid };

// The thread that makes an access, and what it knows.
struct Accessor {
  Stamp stamp;
  Strength strength = Strength::Plain;
  Time barrierTime = kNever;  // Of the last barrier that its whole block passed.
  uint64_t sequence = 0;
  uint64_t lastExchange = 0;  // Of its whole warp.
  const SharedView* view = nullptr;

  [[nodiscard]] bool isStrong() const { return strength != Strength::Plain; }

  // The answer of `follows` in the usual cases, and else false.
  [[nodiscard]] bool plainlyFollows(Span accesses) const {
    const ThreadId apart = (accesses.first ^ stamp.thread) | (accesses.last ^ stamp.thread);
    return accesses.time == kNever || (apart == 0 && accesses.time != kInFlight) ||
           (blockOf(apart) == 0 && accesses.time < barrierTime);
  }
  // Whether all those accesses happen before this one.
  [[nodiscard]] bool follows(Span accesses) const {
    return plainlyFollows(accesses) || (*view)->seen.covers(accesses);
  }
  [[nodiscard]] bool follows(Stamp access) const {
    return follows(Span{access.thread, access.thread, access.time});
  }
};

// Each access is to the bytes of one word that `mask` selects. Values are placed as in the word.
class RaceDetector {
 public:
  RaceDetector(const SimulatorOptions& options, Reporter& reporter, const LateWrites& foreseen)
      : options_(options), reporter_(reporter), foreseen_(foreseen) {}

  [[nodiscard]] Doubt read(const Accessor& reader, Place place, uint32_t mask) {
    History* history = quietHistory(reader, place, mask);
    if (!history) return judgeRead(reader, place, mask);
    Span& reads = history->reads;
    const Stamp& stamp = reader.stamp;
    if (reader.plainlyFollows(reads))
      reads = {stamp.thread, stamp.thread, stamp.time};
    else if (reads.time == stamp.time)
      reads = {std::min(reads.first, stamp.thread), std::max(reads.last, stamp.thread), stamp.time};
    else
      return judgeRead(reader, place, mask);
    return {};
  }
  // `changed` has the bits in which the write differs from what is there.
  void write(const Accessor& writer, Place place, uint32_t mask, uint32_t bits, uint32_t changed) {
    History* history = quietHistory(writer, place, mask);
    if (history && changed != 0 && writer.plainlyFollows(history->reads))
      history->write = writer.stamp;
    else
      judgeWrite(writer, place, mask, bits, changed);
  }
  // The thread has waited for its asynchronous copy to this word.
  void land(const Accessor& copier, Place place);
  // The doubt that later writes cast on a read. `read` includes it.
  [[nodiscard]] Doubt foresee(const Accessor& reader, Place place, uint32_t mask);

  [[nodiscard]] LateWrites& lateWrites() { return lateWrites_; }

 private:
  struct Write;

  // The word's history, if this is a plain access to all of it that plainly follows its last write.
  // Nearly all accesses are, and need no more than a new stamp.
  [[nodiscard]] History* quietHistory(const Accessor& accessor, Place place, uint32_t mask) const {
    if (mask != ~0U || accessor.isStrong() || foreseen_.size() > 0) return nullptr;
    History* history = place.region->shadow->simple(place.word());
    if (!history) return nullptr;
    const Stamp& write = history->write;
    return accessor.plainlyFollows({write.thread, write.thread, write.time}) ? history : nullptr;
  }
  [[nodiscard]] Doubt judgeRead(const Accessor& reader, Place place, uint32_t mask);
  void judgeWrite(const Accessor& writer, Place place, uint32_t mask, uint32_t bits,
                  uint32_t changed);

  [[nodiscard]] const LateWrite* findLateRival(const Accessor& accessor, Place place, uint32_t mask,
                                               uint32_t bits, uint32_t unknown) const;
  void change(const Write& write, History& history);
  void repeat(const Write& write, History& history);
  void recordLate(const Write& write);

  SimulatorOptions options_;
  Reporter& reporter_;
  const LateWrites& foreseen_;
  LateWrites lateWrites_;
};

}  // namespace tilefuzz::executor::sim
