// What the race detector remembers of a region: 32 bytes for each word, and more only for words
// that are accessed in parts, atomically, or by several writers.
#pragma once

#include <cstdint>
#include <deque>
#include <unordered_map>
#include <vector>

#include "executor/sim/memory/clock.h"

namespace tilefuzz::executor::sim {

// Of a word, or of a half or a byte of one.
struct History {
  Stamp write;  // The last plain write that changed it.
  // Holds every plain read, and every write that changed nothing. It may hold more.
  Span reads;
  uint32_t halves = 0;  // If it is split, 1 more than the index of its halves, which replace it.
  uint32_t rare = 0;    // Likewise, for its `RareHistory`.
};

// All since the last plain write that changed the bytes.
struct RareHistory {
  // Writes of the same value, unordered with that one. A read may follow any of them.
  std::vector<Stamp> twins;
  Stamp strongWrite;
  bool strongWriteIsBlockScoped = false;
  // Strong reads of `strongWrite`. What follows one of them follows the write.
  std::vector<Stamp> observers;
  Span strongReads;
};

// What strong writes to a word have released, for the strong reads of it to acquire.
struct Publication {
  Released released;
  uint32_t block = 0;  // Of the last writer.
};

class Shadow {
 public:
  // Keeps its memory.
  void reset(size_t words);
  [[nodiscard]] bool empty() const { return words_.empty(); }

  // The history of a word that has none of the uncommon kinds, or null.
  [[nodiscard]] History* simple(uint32_t word) {
    History& history = words_[word];
    return (history.halves | history.rare) == 0 ? &history : nullptr;
  }

  // Calls `visit(history, bits)` for each part of a word within `mask`, a mask of whole bytes.
  template <class Visit>
  void forEachPart(uint32_t word, uint32_t mask, const Visit& visit) {
    descend<32>(words_[word], 0, mask, visit);
  }

  [[nodiscard]] RareHistory* findRare(const History& history) {
    return history.rare == 0 ? nullptr : &rare_[history.rare - 1];
  }
  RareHistory& rare(History& history);

  std::unordered_map<uint32_t, Publication> publications;  // By word.

 private:
  template <int Bits, class Visit>
  void descend(History& history, int shift, uint32_t mask, const Visit& visit) {
    const auto bits = static_cast<uint32_t>(lowBits(Bits) << shift);
    if ((bits & mask) == 0) return;
    if constexpr (Bits > 8) {
      if (history.halves != 0 || (bits & ~mask) != 0) {
        if (history.halves == 0) split(history);
        std::array<History, 2>& halves = halves_[history.halves - 1];
        descend<Bits / 2>(halves[0], shift, mask, visit);
        descend<Bits / 2>(halves[1], shift + Bits / 2, mask, visit);
        return;
      }
    }
    visit(history, bits);
  }

  void split(History& history);

  std::vector<History> words_;
  // These grow while references into them are held.
  std::deque<std::array<History, 2>> halves_;
  std::deque<RareHistory> rare_;
};

}  // namespace tilefuzz::executor::sim
