#include "campaign/guidance/corpus.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "campaign/guidance/features.h"

namespace tilefuzz::campaign {
namespace {

Features parseFeatures(const std::string& text) {
  Features features;
  for (const llvm::StringRef word : llvm::split(text, ' '))
    if (Feature feature = 0; !word.getAsInteger(16, feature) && isFeature(feature))
      features.push_back(feature);
  return features;
}

}  // namespace

Corpus::Corpus(Database& database, const Night& night, CorpusLimits limits)
    : database_(database), night_(night), limits_(limits) {
  // Short nights against ever new builds would add more than they replay.
  database_.run(
      "DELETE FROM corpus WHERE id IN (SELECT id FROM corpus WHERE target = ? "
      "AND NOT (build = ? AND setup = ?) ORDER BY id DESC LIMIT -1 OFFSET ?)",
      {night.target.name, night.target.build, night.conditions, limits.programs});
  std::vector<Entry> measured;
  database_.run(
      "SELECT id, program, build = ?, setup = ?, night = ?, features, cost FROM corpus "
      "WHERE target = ? ORDER BY id",
      {night.target.build, night.conditions, night.number, night.target.name},
      [&](Database::Row& row) {
        const int64_t id = row.integer();
        std::string program = row.text();
        const bool sameBuild = row.integer() != 0;
        const bool sameConditions = row.integer() != 0;
        const bool triedTonight = row.integer() != 0;
        if (sameBuild && sameConditions)
          measured.push_back({id, {std::move(program), parseFeatures(row.text()), row.integer()}});
        else if (!triedTonight)
          heirlooms_.push_back({id, std::move(program), sameConditions});
      });
  for (Entry& entry : measured) admit(entry.id, std::move(entry.specimen));
  trim();
}

void Corpus::offer(const Specimen& specimen) {
  if (specimen.program.size() > limits_.programBytes || !improves(specimen)) return;
  const std::optional<int64_t> id = database_.integer(
      "INSERT INTO corpus (target, build, setup, night, program, features, cost) "
      "VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id",
      {night_.target.name, night_.target.build, night_.conditions, night_.number, specimen.program,
       fmt::format("{:x}", fmt::join(specimen.features, " ")), specimen.cost});
  admit(id.value(), specimen);
  trim();
}

std::optional<Corpus::Heirloom> Corpus::nextHeirloom() {
  if (heirlooms_.empty()) return std::nullopt;
  Heirloom heirloom = std::move(heirlooms_.back());
  heirlooms_.pop_back();
  return heirloom;
}

void Corpus::release(const Heirloom& heirloom) { remove(heirloom.id); }

void Corpus::postpone(const Heirloom& heirloom) {
  if (database_.integer(
          "UPDATE corpus SET night = ?, misses = misses + 1 WHERE id = ? RETURNING misses",
          {night_.number, heirloom.id}) >= limits_.misses)
    release(heirloom);
}

bool Corpus::improves(const Specimen& specimen) const {
  return std::ranges::any_of(specimen.features, [&](Feature feature) {
    const auto holder = holders_.find(feature);
    return holder == holders_.end() || specimen.cost < holder->second->specimen.cost;
  });
}

void Corpus::admit(int64_t id, Specimen specimen) {
  Entry& entry = entries_[id] = {id, std::move(specimen)};
  for (const Feature feature : entry.specimen.features) {
    Entry*& holder = holders_[feature];
    if (holder != nullptr && holder->specimen.cost <= entry.specimen.cost) continue;
    if (holder != nullptr && --holder->held == 0) remove(holder->id);
    holder = &entry;
    ++entry.held;
  }
  if (entry.held == 0) remove(id);
}

void Corpus::remove(int64_t id) {
  database_.run("DELETE FROM corpus WHERE id = ?", {id});
  entries_.erase(id);
}

// The program that holds the fewest features goes. They are then for any program to take.
void Corpus::trim() {
  while (std::ssize(entries_) > limits_.programs) {
    const Entry& least = std::ranges::min_element(entries_, {}, [](const auto& each) {
                           return each.second.held;
                         })->second;
    std::erase_if(holders_, [&](const auto& each) { return each.second == &least; });
    remove(least.id);
  }
}

}  // namespace tilefuzz::campaign
