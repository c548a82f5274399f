#include "oracle/unordered.h"

#include <algorithm>

#include "oracle/tickets.h"

namespace tilefuzz::oracle {
namespace {

Candidate candidateOf(const Lane& lane, ElementType type) {
  return {encode(lane.word, type), lane.tolerance()};
}

Candidate poisonOf(ElementType type) {
  return {launch::Buffer::poisoned({}, type, {}, launch::Access::Out).bitsAt(0)};
}

bool isFed(const Note& note) { return note.order == Order::Listed && note.source >= 0; }

// The same places, with these positions on the last axis.
Places movedTo(Places places, Indices positions) {
  places.coordinates.back() = {std::move(positions), places.shape};
  places.findCells(places.cells.size());
  return places;
}

// For what shows only once the run has ended.
[[noreturn]] void failAt(const Storage& storage, int64_t cell, std::string_view complaint) {
  throw Violation{.kind = kind::kUnorderedUse,
                  .summary = fmt::format("{} {}", storage.describe(cell), complaint),
                  .statement = storage.writerOf(cell)};
}

}  // namespace

void UnorderedRows::storeByTicket(Places& places, ElementType indexType, const Value& values,
                                  const Value& guard, const Access& access, const Writer& write) {
  const Storage& storage = *places.region->storage;
  const size_t lanes = places.cells.size();
  std::vector<Span> spans(lanes);
  Indices lowest(lanes);
  Indices highest(lanes);
  forEachLane(lanes, [&](size_t lane) {
    const Lane ticket = places.tickets[lane];
    if (ticket.note.order != Order::Ticket || places.cells[lane] == Places::kMaskedOff) return;
    Integer low = 0;
    Integer high = (*census_)[ticket.note.source].size;
    if (const Note& capacity = guard.note(lane); capacity.order == Order::Capacity) {
      if (capacity.source != ticket.note.source || capacity.position != ticket.note.position)
        fail(kind::kTicketUse, "a store by one ticket depends on the comparison of another");
      high = capacity.passing;
    }
    // Padding drops what lies outside, just as a capacity does.
    const Integer first = firstTicket(ticket, indexType);
    if (places.region->padding) {
      low = std::clamp<Integer>(-first, 0, high);
      high = std::clamp<Integer>(places.region->shape.back() - first, low, high);
    }
    spans[lane] = {static_cast<int32_t>(low), static_cast<int32_t>(high)};
    lowest[lane] = static_cast<Word>(first + low);
    highest[lane] = static_cast<Word>(first + high - 1);
    places.cells[lane] = Places::kMaskedOff;
  });

  const Places firsts = movedTo(places, toPositions(std::move(lowest), indexType));
  const Places lasts = movedTo(places, toPositions(std::move(highest), indexType));
  forEachLane(lanes, [&](size_t lane) {
    if (spans[lane].low == spans[lane].high) return;
    if (places.region->padding && firsts.isPadding(lane)) return;
    for (const Places* end : {&firsts, &lasts})
      if (end->cells[lane] < 0) end->outOfBounds(lane);
    requireFixed(values.note(lane), "be stored by ticket");

    const Note& ticket = places.tickets.note(lane);
    const int32_t id =
        findFeed(storage, ticket.source, spans[lane], firsts.cells[lane], lasts.cells[lane]);
    claimCells(id, storage, access, write);
    Feed& feed = feeds_[id];
    std::optional<Entry>& earlier = feed.stored[ticket.position];
    Entry entry = {candidateOf(values[lane], storage.type().element), access.actors[lane]};
    if (!earlier) --feed.unusedTickets;
    if (earlier && earlier->actor != entry.actor) {
      if (earlier->value != entry.value)
        fail(kind::kTicketUse, "two threads or elements store different values by one ticket");
      entry.actor = UINT32_MAX;  // Now neither may change it.
    }
    earlier = entry;
  });
}

int32_t UnorderedRows::findFeed(const Storage& storage, int32_t pool, Span span, int64_t firstCell,
                                int64_t lastCell) {
  const auto [found, isNew] = feedAt_.try_emplace({storage.id(), firstCell, pool}, feeds_.size());
  if (!isNew) {
    const Feed& feed = feeds_[found->second];
    if (feed.firstPosition != span.low || feed.cells.back() != lastCell)
      fail(kind::kTicketUse, "the tickets of one counter fill {} under two capacities",
           storage.describe(firstCell));
    if (feed.wasRead)
      fail(kind::kUnorderedUse, "{} is read before all its tickets have been used",
           storage.describe(firstCell));
    return found->second;
  }

  const int64_t row = storage.rowOf(firstCell);
  if (row != storage.rowOf(lastCell))
    fail(kind::kTicketUse, "a ticket may index only the last axis of a buffer");
  const Pool& tickets = (*census_)[pool];
  if (counterOfRow_.try_emplace({storage.id(), row}, tickets.counter).first->second !=
      tickets.counter)
    fail(kind::kTicketUse, "two counters feed the row of {}", storage.describe(row));

  steps_.take(tickets.size * Steps::kPerNote);
  Feed feed = {.firstPosition = span.low, .unusedTickets = static_cast<size_t>(tickets.size)};
  feed.stored.resize(tickets.size);
  const ElementType type = storage.type().element;
  const Candidate poison = poisonOf(type);
  for (int64_t cell = firstCell; cell <= lastCell; cell += storage.geometry().strides.back()) {
    feed.cells.push_back(cell);
    feed.before.push_back(storage.hasValue(cell) ? candidateOf(storage.contents()[cell], type)
                                                 : poison);
    feed.coversUnwritten |= !storage.hasValue(cell);
    feed.coversFeed |= isFed(storage.contents().note(cell));
  }
  feeds_.push_back(std::move(feed));
  return found->second;
}

// A claim rivals every other access until the next barrier. Once two blocks have made one, every
// access is a rival of one of them, and more claims would show nothing new.
void UnorderedRows::claimCells(int32_t id, const Storage& storage, const Access& access,
                               const Writer& write) {
  Feed& feed = feeds_[id];
  if (feed.claimedByTwoBlocks || access.isRecent(feed.lastClaim)) return;
  Value marks = Value::of({}, feed.cells.size());
  for (int32_t i = 0; i < std::ssize(feed.cells); ++i) {
    marks.set(i, {0, {.order = Order::Listed, .source = id, .position = feed.firstPosition + i}});
    if (feed.lastClaim && !access.isOtherBlock(feed.lastClaim) &&
        storage.contents().note(feed.cells[i]).source != id)
      fail(kind::kUnorderedUse, "{} is overwritten before all its tickets have been used",
           storage.describe(feed.cells[i]));
  }
  write(feed.cells, marks);
  feed.claimedByTwoBlocks = access.isOtherBlock(feed.lastClaim);
  feed.lastClaim = {access.moment};
}

void UnorderedRows::noteLoad(const Places& places, Value& loaded) {
  const Storage& storage = *places.region->storage;
  forEachLane(loaded.size(), [&](size_t lane) {
    if (places.cells[lane] < 0) return;
    Lane value = loaded[lane];
    if (isFed(value.note)) {
      Feed& feed = feeds_[value.note.source];
      feed.wasRead = true;
      if (feed.unusedTickets > 0 && feed.coversUnwritten)
        fail(kind::kUnwrittenRead, "{} is read, but its ticket may be one that stored nothing",
             storage.describe(places.cells[lane]));
    } else if (storage.type().isShared()) {
      value.note.order = Order::Listed;
      loaded.set(lane, value);
    }
  });
}

void UnorderedRows::settle(const Storage& storage, ExpectedBuffer& expected) const {
  const auto& [shape, strides] = storage.geometry();
  for (const int64_t row : stridedOffsets({shape.begin(), shape.end() - 1}, strides)) {
    std::map<int32_t, Indices> cellsByFeed;
    for (int64_t column = 0; column < shape.back(); ++column) {
      const int64_t cell = row + column * strides.back();
      if (storage.wasWritten(cell))
        cellsByFeed[storage.contents().note(cell).source].push_back(cell);
    }
    for (const auto& [feed, cells] : cellsByFeed) settleRow(storage, cells, expected);
  }
}

// The cells lie in one row, and come from one feed or from none.
void UnorderedRows::settleRow(const Storage& storage, const Indices& cells,
                              ExpectedBuffer& expected) const {
  const Value& contents = storage.contents();
  UnorderedRow& row = expected.unorderedRows.emplace_back(cells);
  if (!isFed(contents.note(cells.front()))) {
    for (const int64_t cell : cells)
      row.candidates.push_back(candidateOf(contents[cell], storage.type().element));
    return;
  }

  const Feed& feed = feeds_[contents.note(cells.front()).source];
  if (feed.unusedTickets > 0 && feed.coversFeed)
    failAt(storage, cells.front(), "keeps an earlier store by ticket or not, as atomics fall");
  row.unusedTickets = feed.unusedTickets;
  for (const std::optional<Entry>& entry : feed.stored)
    if (entry) row.candidates.push_back(entry->value);
  std::vector<bool> seen(feed.stored.size());
  for (const int64_t cell : cells) {
    const int32_t position = contents.note(cell).position;
    if (seen[position]) failAt(storage, cell, "is a second copy of one unordered cell in its row");
    seen[position] = true;
    const Candidate& before = feed.before[position - feed.firstPosition];
    if (feed.unusedTickets > 0) row.before.push_back(before);
    expected.contents.setBitsAt(
        cell, feed.stored[position] ? feed.stored[position]->value.bits : before.bits);
  }
}

}  // namespace tilefuzz::oracle
