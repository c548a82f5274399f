// The failures that await filing. They are filed in the order of their places, whatever the order
// in which workers find and reduce them. A reduction may start before its failure's turn, but it
// counts only if the ledger still wants it then.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "campaign/ledger.h"
#include "campaign/store.h"

namespace tilefuzz::campaign {

class Backlog {
 public:
  // It starts with what the store has pending. `onFiled` hears of each finding that gains a repro.
  Backlog(Store& store, Ledger& ledger,
          std::function<void(const Sighting&, const Finding&)> onFiled);

  [[nodiscard]] int64_t size() const { return std::ssize(entries_); }
  void add(Sighting sighting);

  struct Order {
    Sighting sighting;
    Need need = Need::None;
  };

  // The next failure to reduce, among those of at least this need. It is then under way.
  [[nodiscard]] std::optional<Order> take(Need least);
  // A suspect that waits behind another of its signature, for a worker with nothing else to do.
  [[nodiscard]] std::optional<Order> takeAhead();
  // With no repro, the failure is forgotten.
  void answer(const Place& place, std::optional<Failure> repro);
  // Where nothing can be reduced, only the first failure of a signature waits for an answer.
  void doWithoutReductions();
  // From now on no failure waits for a reduction of less than this need, even one under way.
  void giveUpBelow(Need need);

  // Files the first failure, if it lies before `frontier` and has any reduction that it needs.
  bool settleFirst(const Place& frontier);
  // Counts the rest towards their findings, but leaves those that may be new bugs for a later run.
  void close();

  // The first unfiled failure of each signature that has at least this need.
  [[nodiscard]] std::vector<Sighting> waiting(Need least);
  // Those with a repro that the ledger did not ask for, and that is like no finding.
  [[nodiscard]] std::vector<Sighting> strays() const;

 private:
  struct Entry {
    Sighting sighting;
    Need underWay = Need::None;
    Need need = Need::None;  // As of this revision of the ledger.
    int64_t revision = -1;
  };
  using Entries = std::map<Place, Entry>;

  [[nodiscard]] Need needOf(Entry& entry) const;
  [[nodiscard]] std::vector<Entry*> firstOfEachSignature(Need least);
  void settle(Entries::iterator entry, bool filed);

  Store& store_;
  Ledger& ledger_;
  std::function<void(const Sighting&, const Finding&)> onFiled_;
  Entries entries_;
  Need floor_ = Need::Sample;
  Need leastToPostpone_ = Need::Suspect;
  std::vector<Sighting> unwanted_;
  std::map<std::string, Sighting> postponed_;  // By signature.
};

}  // namespace tilefuzz::campaign
