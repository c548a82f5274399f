#include "campaign/backlog.h"

#include <algorithm>
#include <ranges>

namespace tilefuzz::campaign {
namespace {

// A merged night may hold a great many, and those far back are seldom the first of their signature.
constexpr int kLookAhead = 4096;

}  // namespace

Backlog::Backlog(Store& store, Ledger& ledger,
                 std::function<void(const Sighting&, const Finding&)> onFiled)
    : store_(store), ledger_(ledger), onFiled_(std::move(onFiled)) {
  for (Sighting& sighting : store.pendingFailures()) {
    const Place place = sighting.place;
    entries_.emplace_hint(entries_.end(), place, Entry{std::move(sighting)});
  }
}

void Backlog::add(Sighting sighting) {
  store_.addFailure(sighting);
  const Place place = sighting.place;
  entries_.insert_or_assign(place, Entry{std::move(sighting)});
}

Need Backlog::needOf(Entry& entry) const {
  if (std::exchange(entry.revision, ledger_.revision()) != ledger_.revision())
    entry.need =
        entry.sighting.failure.program.empty() ? Need::None : ledger_.needOf(entry.sighting);
  return entry.need;
}

// The need of the others depends on what becomes of the first.
std::vector<Backlog::Entry*> Backlog::firstOfEachSignature(Need least) {
  std::vector<Entry*> firsts;
  std::set<std::string_view> seen;
  int left = kLookAhead;
  for (auto& [place, entry] : entries_) {
    if (left-- == 0) break;
    if (needOf(entry) >= least && seen.insert(entry.sighting.failure.signature).second)
      firsts.push_back(&entry);
  }
  return firsts;
}

std::optional<Backlog::Order> Backlog::take(Need least) {
  Entry* chosen = nullptr;
  for (Entry* entry : firstOfEachSignature(floor_)) {
    if (entry->need < least || entry->underWay != Need::None || entry->sighting.repro) continue;
    if (chosen == nullptr || (entry->need == Need::First && chosen->need != Need::First))
      chosen = entry;
  }
  if (chosen == nullptr) return std::nullopt;
  chosen->underWay = chosen->need;
  return Order{chosen->sighting, chosen->need};
}

std::optional<Backlog::Order> Backlog::takeAhead() {
  if (floor_ > Need::Suspect) return std::nullopt;
  for (auto& [place, entry] : entries_ | std::views::take(kLookAhead)) {
    if (needOf(entry) != Need::Suspect || entry.underWay != Need::None || entry.sighting.repro)
      continue;
    entry.underWay = entry.need;
    return Order{entry.sighting, entry.need};
  }
  return std::nullopt;
}

void Backlog::answer(const Place& place, std::optional<Failure> repro) {
  const auto entry = entries_.find(place);
  if (entry == entries_.end()) return;
  if (!repro) {
    store_.settle(place, nullptr, /*filed=*/false);
    entries_.erase(entry);
    return;
  }
  store_.addRepro(place, *repro);
  entry->second.sighting.repro = std::move(repro);
  entry->second.underWay = Need::None;
}

void Backlog::doWithoutReductions() { floor_ = leastToPostpone_ = Need::First; }

void Backlog::giveUpBelow(Need need) {
  if (need <= floor_) return;
  floor_ = need;
  for (auto& [place, entry] : entries_)
    if (entry.underWay < need) entry.underWay = Need::None;
}

bool Backlog::settleFirst(const Place& frontier) {
  const auto first = entries_.begin();
  if (first == entries_.end() || first->first >= frontier) return false;
  const Need need = needOf(first->second);
  const bool reduced = first->second.sighting.repro.has_value();
  if (need >= floor_ && !reduced) return false;
  settle(first, /*filed=*/reduced && need != Need::None);
  return true;
}

void Backlog::close() {
  while (!entries_.empty()) settle(entries_.begin(), /*filed=*/false);
}

void Backlog::settle(Entries::iterator entry, bool filed) {
  const Need need = needOf(entry->second);
  Sighting sighting = std::move(entries_.extract(entry).mapped().sighting);
  // The store keeps it pending.
  if (!filed && need >= leastToPostpone_ &&
      postponed_.try_emplace(sighting.failure.signature, sighting).second)
    return;

  const Finding* finding = filed ? &ledger_.file(sighting) : ledger_.explain(sighting.failure);
  const bool counts = sighting.place.night == store_.night().number && sighting.place.position >= 0;
  if (finding != nullptr && counts) ledger_.count(*finding, sighting);
  if (filed) onFiled_(sighting, *finding);
  store_.settle(sighting.place, finding, filed);
  if (!filed && sighting.repro && sighting.repro->reduced) unwanted_.push_back(std::move(sighting));
}

std::vector<Sighting> Backlog::waiting(Need least) {
  std::vector<Sighting> sightings;
  for (const auto& [signature, sighting] : postponed_)
    if (ledger_.needOf(sighting) >= least) sightings.push_back(sighting);
  for (const Entry* entry : firstOfEachSignature(least))
    if (!postponed_.contains(entry->sighting.failure.signature))
      sightings.push_back(entry->sighting);
  return sightings;
}

std::vector<Sighting> Backlog::strays() const {
  std::vector<Sighting> strays = unwanted_;
  std::erase_if(strays, [&](const Sighting& one) { return !ledger_.isNovel(*one.repro); });
  return strays;
}

}  // namespace tilefuzz::campaign
