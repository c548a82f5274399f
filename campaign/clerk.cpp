#include "campaign/clerk.h"

#include "triage/describe.h"

namespace tilefuzz::campaign {

Clerk::Clerk(Store& store, const Folder& folder, triage::Setup setup,
             const triage::KnownBugs& known)
    : store_(store),
      folder_(folder),
      setup_(std::move(setup)),
      ledger_(store.night().target, known),
      backlog_(store, ledger_, std::bind_front(&Clerk::filed, this)) {
  for (Finding& finding : store.earlierFindings())
    unreplayed_.insert(ledger_.keep(std::move(finding)).id);
  for (Finding& finding : store.findings()) store.save(ledger_.keep(std::move(finding)));
  for (const Filing& filing : store.filings()) ledger_.recall(filing);
}

std::vector<Finding> Clerk::select(const Ledger& ledger, bool tonight) const {
  std::vector<Finding> findings;
  for (const auto& [id, finding] : ledger.findings())
    if (unreplayed_.contains(id) != tonight) findings.push_back(finding);
  return findings;
}

void Clerk::replayed(Finding finding, const Answer& answer) {
  const Verdict verdict = answer.judgement.verdict;
  const bool failsAsBefore = answer.failure && answer.failure->signature == finding.repro.signature;
  if (failsAsBefore) {
    if (finding.state == State::Fixed) finding.state = State::Returned;
    Failure& repro = finding.repro;
    // It has none if an earlier release of tilefuzz stored it.
    if (repro.traits.empty() && repro.reduced) finding.profile.add(answer.failure->traits);
    repro.verdict = verdict;
    repro.report = answer.failure->report;
    repro.traits = answer.failure->traits;
    repro.cells = answer.failure->cells;
  } else if (isFinding(verdict)) {
    finding.state = State::Fixed;
    const int64_t position = -1 - std::stoll(finding.id, nullptr, 16);
    backlog_.add({.place = {store_.night().number, position}, .failure = *answer.failure});
  } else if (verdict == Verdict::Match ||
             (verdict == Verdict::Rejected && finding.repro.verdict == Verdict::CompilerCrash)) {
    finding.state = State::Fixed;
  }
  unreplayed_.erase(finding.id);
  const Finding& kept = ledger_.keep(std::move(finding));
  if (failsAsBefore) folder_.write(kept, setup_);
  store_.save(kept);
}

void Clerk::reduced(const Sighting& sighting, const Answer& answer) {
  std::optional<Failure> repro;
  if (answer.failure &&
      (isFinding(answer.failure->verdict) || answer.failure->verdict == sighting.failure.verdict)) {
    repro = answer.failure;
  } else if (sighting.place.night == store_.night().number) {
    // A failure that does not repeat is still a finding, unless the compiler may have changed.
    repro = sighting.failure;
    repro->report += triage::describeEvidence(
        "note", "not reduced, since a second run gave " + triage::headline(answer.judgement));
  } else {
    removeUnlessKept(findingId(store_.night().target.name, sighting.failure.signature));
  }
  backlog_.answer(sighting.place, std::move(repro));
}

void Clerk::filed(const Sighting& sighting, const Finding& finding) {
  folder_.write(finding, setup_);
  store_.save(finding);
  // An interrupted run may have shown the failure under a blame that its repro does not bear out.
  removeUnlessKept(findingId(store_.night().target.name, sighting.failure.signature));
}

std::vector<Finding> Clerk::showUnreduced() {
  Ledger shown = ledger_;
  for (Sighting& sighting : backlog_.waiting(Need::First)) {
    if (!sighting.repro) sighting.repro = sighting.failure;
    const Finding& finding = shown.file(sighting);
    if (sighting.place.position >= 0) shown.count(finding, sighting);
    folder_.write(finding, setup_);
  }
  return select(shown, /*tonight=*/true);
}

std::vector<std::string> Clerk::writeStrays() const {
  std::set<std::string> paths;
  for (const Sighting& sighting : backlog_.strays()) paths.insert(folder_.writeStray(sighting));
  return {paths.begin(), paths.end()};
}

void Clerk::removeUnlessKept(const std::string& id) const {
  if (!ledger_.findings().contains(id)) folder_.remove(id);
}

}  // namespace tilefuzz::campaign
