#include "campaign/ledger.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace tilefuzz::campaign {
namespace {

// Each range of positions is this many times as long as all before it, and has one sample of each
// signature. So a flood costs a number of reductions that grows with the logarithm of the night.
constexpr int64_t kFirstRange = 64;
constexpr int64_t kRangeGrowth = 4;
// Suspects have these many for each finding of their signature, and one more for each range.
constexpr int kReductionsForEachFinding = 4;

int rangeOf(int64_t position) {
  int range = 0;
  for (int64_t rest = position / kFirstRange; rest > 0; rest /= kRangeGrowth) ++range;
  return range;
}

// The failed assertion of a crash, or the reason of a rejection, already tells its bug.
bool signatureSuffices(const Failure& failure) { return !triage::isWrongCode(failure.verdict); }

triage::Traits symptomsAmong(triage::Traits traits) {
  std::erase_if(traits,
                [](const std::string& trait) { return !trait.starts_with(triage::kSymptomTrait); });
  return traits;
}

template <class Cost>
const Finding* cheapest(const std::vector<const Finding*>& findings, Cost cost) {
  return findings.empty() ? nullptr : std::ranges::min(findings, {}, cost);
}

}  // namespace

const triage::KnownBug* Ledger::knownBugOf(const Failure& failure) const {
  return known_.match(
      target_, {failure.verdict, failure.blame, failure.report, failure.traits, failure.curedBy});
}

const Finding& Ledger::keep(Finding finding) {
  ++revision_;
  const triage::KnownBug* bug = knownBugOf(finding.repro);
  finding.knownBug = bug != nullptr ? bug->name : "";
  finding.knownLink = bug != nullptr ? bug->link : "";
  // One that returns is news all the same, since someone had fixed it.
  if (bug != nullptr && known_.accepted && finding.state == State::New)
    finding.state = State::Known;
  Finding& kept = findings_[finding.id];
  return kept = std::move(finding);
}

void Ledger::recall(const Filing& filing) {
  ++revision_;
  Trail& trail = trails_[filing.signature];
  trail.findings.insert(filing.finding);
  trail.symptoms.merge(symptomsAmong(filing.traits));
  trail.range = std::max(trail.range, rangeOf(filing.position));
  ++trail.reductions;
  filings_.insert(filing.finding);
}

// The blame of a long program is less sure than that of its repro, so failures of one signature may
// have gone to a finding of another.
std::vector<const Finding*> Ledger::candidatesFor(const Failure& failure) const {
  const auto trail = trails_.find(failure.signature);
  std::vector<const Finding*> candidates;
  for (const auto& [id, finding] : findings_)
    if (finding.state != State::Fixed &&
        (finding.repro.signature == failure.signature ||
         (trail != trails_.end() && trail->second.findings.contains(id))))
      candidates.push_back(&finding);
  return candidates;
}

const Finding* Ledger::explain(const Failure& failure) const {
  return cheapest(candidatesFor(failure), [&](const Finding* finding) {
    // Where several fit, the one that asks for most does so least by chance.
    return std::tuple(failure.curedBy.empty() || finding->knownBug != failure.curedBy,
                      finding->profile.lackIn(failure.traits),
                      finding->repro.signature != failure.signature, -finding->profile.lackIn({}));
  });
}

Need Ledger::needOf(const Sighting& sighting) const {
  const Failure& failure = sighting.failure;
  const Finding* best = explain(failure);
  if (best == nullptr) return Need::First;
  const auto found = trails_.find(failure.signature);
  const Trail untrodden;
  const Trail& trail = found != trails_.end() ? found->second : untrodden;
  const int range = rangeOf(sighting.place.position);

  // A long program has the traits of many bugs, so a cure says more than they do.
  const bool explained = signatureSuffices(failure) ||
                         (failure.curedBy.empty() ? best->profile.lackIn(failure.traits) == 0
                                                  : best->knownBug == failure.curedBy);
  if (!explained &&
      trail.reductions < kReductionsForEachFinding * std::ssize(candidatesFor(failure)) + range)
    return Need::Suspect;
  return range > trail.range ||
                 !std::ranges::includes(trail.symptoms, symptomsAmong(failure.traits))
             ? Need::Sample
             : Need::None;
}

const Finding* Ledger::alikeTo(const Failure& repro) const {
  const triage::KnownBug* bug = known_.accepted ? knownBugOf(repro) : nullptr;
  // Only a pass is a signature all by itself.
  const auto blamed =
      repro.signature == repro.blame ? triage::Blamed::Pass : triage::Blamed::Vaguely;
  const auto distanceTo = [&](const Finding* finding) {
    return repro.reduced && !signatureSuffices(repro)
               ? finding->profile.distanceTo(repro.traits, blamed, filings_.count(finding->id) > 1)
               : 0;
  };
  const int64_t siblings = std::ranges::count_if(findings_, [&](const auto& entry) {
    return entry.second.repro.signature == repro.signature && entry.second.state != State::Fixed;
  });
  const double apart =
      triage::kOtherBugDistance + (blamed == triage::Blamed::Pass && siblings > 1
                                       ? triage::kFurtherBugDistance * (siblings - 1)
                                       : 0);
  std::vector<const Finding*> alike;
  for (const auto& [id, finding] : findings_) {
    if (bug != nullptr && finding.knownBug == bug->name) return &finding;
    // What the file does not describe must not pass for a bug that it knows.
    if (known_.accepted && repro.reduced && finding.repro.reduced &&
        (bug != nullptr || !finding.knownBug.empty()))
      continue;
    if (finding.repro.signature == repro.signature && distanceTo(&finding) < apart)
      alike.push_back(&finding);
  }
  return cheapest(alike, [&](const Finding* finding) {
    return std::tuple(finding->state == State::Fixed, distanceTo(finding),
                      finding->profile.lackIn(repro.traits));
  });
}

std::string Ledger::freshId(const Failure& repro) const {
  std::string key = repro.signature;
  while (findings_.contains(findingId(target_.name, key)))
    key += " " + llvm::join(repro.traits, " ");
  return findingId(target_.name, key);
}

const Finding& Ledger::file(const Sighting& sighting) {
  const Failure& repro = *sighting.repro;
  const Finding* old = alikeTo(repro);
  Finding finding = old != nullptr ? *old : Finding{.id = freshId(repro)};
  if (old == nullptr || old->state == State::Fixed || repro.isBetterReproThan(old->repro)) {
    finding.repro = repro;
    finding.original = sighting.failure.program;
  }
  if (finding.state == State::Fixed) finding.state = State::Returned;
  if (repro.reduced) {
    finding.profile.add(repro.traits);
    // A reduction may bring in a trait. Then the core would explain no generated program.
    std::erase_if(finding.profile.core, [&](const std::string& trait) {
      return !sighting.failure.traits.contains(trait);
    });
  }
  recall(
      {sighting.failure.signature, sighting.failure.traits, sighting.place.position, finding.id});
  return keep(std::move(finding));
}

void Ledger::count(const Finding& finding, const Sighting& sighting) {
  Finding& kept = findings_.at(finding.id);
  kept.firstSeconds =
      kept.count++ == 0 ? sighting.seconds : std::min(kept.firstSeconds, sighting.seconds);
  if (kept.programs.size() < kMostPrograms)
    kept.programs.emplace(sighting.place.position, sighting.failure.program);
}

}  // namespace tilefuzz::campaign
