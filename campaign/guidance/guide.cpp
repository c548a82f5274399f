#include "campaign/guidance/guide.h"

#include <array>
#include <cmath>
#include <utility>

#include "campaign/guidance/features.h"

namespace tilefuzz::campaign {
namespace {

// Some programs are those of an unguided night, so that no kind starves, and some are children.
// Both shares rise through a night, as screening has less and less that is new to show.
constexpr double kFirstShare = 0.125;
constexpr double kLastShare = 0.5;
constexpr double kHalfwayPosition = 5000;
constexpr double kReplayShare = 0.5;
constexpr double kCrossShare = 0.25;
// Or screening would fill a night with the programs of one frequent bug.
constexpr double kMostFailingShare = 0.1;
// After so many, a program has little more to give.
constexpr int kMostChildren = 64;

constexpr auto kOriginNames = std::to_array({"fresh", "mutated", "crossed", "replayed"});
constexpr auto kKindNames = std::to_array({"branches", "passes", "PTX forms"});

}  // namespace

// The corpus is the best sample that is left of the programs of earlier runs.
Guide::Guide(Store& store) : store_(store), corpus_(store.database(), store.night()) {
  for (const auto& [id, entry] : corpus_.entries()) count(entry.specimen.features);
}

Advice Guide::advise(int64_t position) {
  generator::Random random(programSeed(~store_.night().seed, position));
  const double share = std::lerp(kFirstShare, kLastShare, position / (position + kHalfwayPosition));
  if (random.chance(share)) return {};
  if (random.chance(kReplayShare))
    if (std::optional<Corpus::Heirloom> heirloom = corpus_.nextHeirloom())
      return {.replay = (replaying_[position] = std::move(*heirloom)).program};

  Advice advice;
  if (!branchesSeen_.empty()) advice.taken = branchesSeen_;
  advice.seeksFailures = failed_ <= kMostFailingShare * judged_;
  if (random.chance(share))
    advice.parents = drawParents(random.chance(kCrossShare) ? 2 : 1, random);
  return advice;
}

bool Guide::learn(int64_t position, Answer& answer) {
  const std::optional<Specimen>& specimen = answer.specimen;
  const bool matched = answer.judgement.verdict == Verdict::Match;
  const bool replayed = specimen && specimen->origin == Origin::Replayed;
  const auto heirloom = replaying_.extract(position);
  if (heirloom && replayed && matched) corpus_.release(heirloom.mapped());
  if (heirloom && !(replayed && matched)) corpus_.postpone(heirloom.mapped());
  if (!specimen) return false;

  ++judged_;
  failed_ += isFinding(answer.judgement.verdict) ? 1 : 0;
  count(specimen->features);
  // The children of a program that fails would mostly fail in the same way.
  if (matched) corpus_.offer(*specimen);
  answer.tally.add(topic::kOrigins, kOriginNames.at(std::to_underlying(specimen->origin)));
  tallyCoverage(answer.tally);
  return replayed && heirloom.mapped().sameConditions;
}

uint32_t& Guide::timesSeen(Feature feature) {
  if (kindOf(feature) != FeatureKind::Branch) return othersSeen_[feature];
  if (feature >= branchesSeen_.size()) branchesSeen_.resize(feature + 1);
  return branchesSeen_[feature];
}

void Guide::count(const Features& features) {
  for (const Feature feature : features) ++timesSeen(feature);
}

// The weight of each is the rarity of the rarest feature that it holds.
std::vector<std::string> Guide::drawParents(int wanted, generator::Random& random) {
  constexpr double kWholeWeight = 1e12;
  struct Choice {
    Corpus::Entry* entry = nullptr;
    int64_t weight = 0;
  };
  std::map<int64_t, Choice> choices;
  for (const auto& [feature, holder] : corpus_.holders()) {
    if (holder->children >= kMostChildren) continue;
    Choice& choice = choices[holder->id];
    choice = {holder,
              std::max<int64_t>(choice.weight, kWholeWeight * rarityOf(timesSeen(feature)))};
  }
  std::vector<std::string> parents;
  for (; wanted > 0; --wanted) {
    auto* drawn = random.row(choices, [](const auto& each) { return each.second.weight; });
    if (drawn == nullptr) break;
    const auto [entry, weight] = std::exchange(drawn->second, {});
    parents.push_back(entry->specimen.program);
    ++entry->children;
  }
  return parents;
}

// A tally adds up, so it is given the change.
void Guide::tallyCoverage(Tally& tally) const {
  std::array<int64_t, kKindNames.size()> held{};
  for (const auto& [feature, holder] : corpus_.holders())
    ++held[std::to_underlying(kindOf(feature))];
  const auto set = [&](const std::string& name, int64_t amount) {
    if (const int64_t change = amount - store_.tally().count(topic::kCoverage, name); change != 0)
      tally.add(topic::kCoverage, name, change);
  };
  for (size_t kind = 0; kind < held.size(); ++kind) set(kKindNames[kind], held[kind]);
  set("corpus programs", std::ssize(corpus_.entries()));
}

}  // namespace tilefuzz::campaign
