// Stores by ticket into unordered buffers, and copies from them.
//
// The stores with the tickets of one pool into one run of cells form a feed. Any ticket may be
// anyone's, so a feed counts as writing all of its cells at once. They then hold no number, but a
// note that names the feed, and that note is what a copy moves.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "oracle/atomics.h"
#include "oracle/expectation.h"
#include "oracle/places.h"

namespace tilefuzz::oracle {

class UnorderedRows {
 public:
  // Writes these values to these cells, as actors that are ordered with no others.
  using Writer = std::function<void(const Indices& cells, const Value& values)>;

  UnorderedRows(const Census* census, Steps& steps) : census_(census), steps_(steps) {}

  // Takes the lanes of a store whose index is a ticket, and masks them off. `guard` is the mask
  // and the condition, for each lane.
  void storeByTicket(Places& places, ElementType indexType, const Value& values, const Value& guard,
                     const Access& access, const Writer& write);

  // Sees what was loaded from an unordered buffer.
  void noteLoad(const Places& places, Value& loaded);

  // Puts the rows of an unordered output into the answer.
  void settle(const Storage& storage, ExpectedBuffer& expected) const;

 private:
  struct Entry {
    Candidate value;
    uint32_t actor;
  };
  struct Feed {
    Indices cells;
    int32_t firstPosition = 0;                 // The ticket that lands in the first cell.
    std::vector<std::optional<Entry>> stored;  // For each ticket of the pool.
    size_t unusedTickets = 0;
    std::vector<Candidate> before;  // For each cell.
    bool coversUnwritten = false;
    bool coversFeed = false;
    bool wasRead = false;
    Touch lastClaim;
    bool claimedByTwoBlocks = false;
  };
  // The tickets of a pool from `low` up to `high`, which a lane may store with.
  struct Span {
    int32_t low = 0;
    int32_t high = 0;
  };

  [[nodiscard]] int32_t findFeed(const Storage& storage, int32_t pool, Span span, int64_t firstCell,
                                 int64_t lastCell);
  void claimCells(int32_t id, const Storage& storage, const Access& access, const Writer& write);
  void settleRow(const Storage& storage, const Indices& cells, ExpectedBuffer& expected) const;

  const Census* census_;
  Steps& steps_;
  std::vector<Feed> feeds_;
  std::map<std::tuple<int, int64_t, int32_t>, int32_t> feedAt_;  // By storage, cell and pool.
  std::map<std::pair<int, int64_t>, std::pair<int, int64_t>> counterOfRow_;
};

}  // namespace tilefuzz::oracle
