#include "triage/known_bugs.h"

#include <algorithm>

#include "targets/version.h"
#include "triage/describe.h"

namespace tilefuzz::triage {
namespace {

bool affects(const KnownBug& bug, const targets::Identity& target) {
  using targets::Version;
  const std::optional<Version> version = Version::parse(target.version);
  return bug.target == target.name &&
         (bug.from.empty() || (version && version >= Version::parse(bug.from))) &&
         (bug.before.empty() || (version && version < Version::parse(bug.before)));
}

template <class List, class T>
bool allows(const List& list, const T& value) {
  return list.empty() || std::ranges::find(list, value) != list.end();
}

bool mayBeIn(const KnownBug& bug, Verdict verdict, std::string_view report, const Traits& traits) {
  // A cure for wrong code says nothing about a crash.
  const bool verdictFits = bug.verdicts.empty() ? isWrongCode(verdict) || !bug.message.empty()
                                                : allows(bug.verdicts, verdict);
  return verdictFits && report.contains(bug.message) && std::ranges::includes(traits, bug.traits);
}

ir::Kernel withCure(const ir::Kernel& kernel, const KnownBug& bug) {
  targets::Options cure = bug.cure;
  for (auto& [key, value] : cure)
    if (const auto own = kernel.option(key); own && key.ends_with(".disable")) value += "," + *own;
  return targets::withOptions(kernel, cure);
}

}  // namespace

const KnownBug* KnownBugs::match(const targets::Identity& target, const Symptoms& symptoms) const {
  const KnownBug* best = nullptr;
  for (const KnownBug& bug : bugs) {
    if (!affects(bug, target)) continue;
    if (bug.name == symptoms.curedBy) return &bug;
    if (allows(bug.blames, symptoms.blame) &&
        mayBeIn(bug, symptoms.verdict, symptoms.report, symptoms.traits) &&
        (!bug.message.empty() || bug.traits.empty() ||
         Profile{bug.traits, bug.traits}.distanceTo(symptoms.traits) < kOtherBugDistance) &&
        (best == nullptr || bug.traits.size() > best->traits.size()))
      best = &bug;
  }
  return best;
}

Result<std::vector<KnownBug>> KnownBugs::curesFor(const targets::Target& target) const {
  const targets::Identity identity = target.identify();
  std::vector<KnownBug> cures;
  for (const KnownBug& bug : bugs) {
    if (bug.cure.empty() || !affects(bug, identity)) continue;
    if (const Result<void> valid = target.check(bug.cure))
      cures.push_back(bug);
    else if (!origin.empty())  // Our own file cannot foresee every release, nor can a user mend it.
      return failure("{}: the cure of '{}': {}", origin, bug.name, valid.error().message);
  }
  return cures;
}

std::string describeKnownBug(const std::string& name, const std::string& link) {
  if (name.empty()) return "";
  return describeEvidence("known bug", link.empty() ? name : fmt::format("{} ({})", name, link));
}

Treatment treat(Judge& judge, const Case& failure, const std::vector<KnownBug>& cures) {
  if (cures.empty()) return {};
  const Traits traits = traitsOf(failure.kernel);
  const std::string report = describe(failure.outcome.judgement);
  std::vector<const KnownBug*> suspects;
  ir::Kernel cured = failure.kernel;
  for (const KnownBug& bug : cures) {
    if (!mayBeIn(bug, failure.outcome.verdict(), report, traits)) continue;
    suspects.push_back(&bug);
    cured = withCure(cured, bug);
  }
  if (suspects.empty()) return {};

  // An option changes no answer.
  const auto outcomeOf = [&](const ir::Kernel& kernel) {
    return judge.retry(failure.outcome, kernel, failure.expectation);
  };
  Outcome outcome = outcomeOf(judge.withOptions(cured));
  if (isFinding(outcome.verdict()))
    return {.remaining = Case{judge.withOptions(cured), failure.expectation, std::move(outcome)}};
  if (outcome.verdict() != Verdict::Match) return {};
  if (suspects.size() == 1) return {suspects.front()};
  for (const KnownBug* bug : suspects)
    if (outcomeOf(withCure(failure.kernel, *bug)).verdict() == Verdict::Match) return {bug};
  return {};
}

}  // namespace tilefuzz::triage
