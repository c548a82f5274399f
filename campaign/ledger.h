// The findings of a folder: which failures are worth a reduction, and which finding each one is.
// docs/duplicates.md gives the rules.
//
// It reads no clock, so the same failures in the same order come to the same findings.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "campaign/finding.h"
#include "triage/known_bugs.h"

namespace tilefuzz::campaign {

// Why a failure should be reduced.
enum class Need : uint8_t {
  None,
  Sample,   // A finding explains it, but may be hiding another bug or have a smaller repro.
  Suspect,  // It lacks something that each finding of its signature has needed.
  First     // No finding has its signature.
};

class Ledger {
 public:
  Ledger(targets::Identity target, triage::KnownBugs known)
      : target_(std::move(target)), known_(std::move(known)) {}

  // By id. Their addresses never change.
  [[nodiscard]] const std::map<std::string, Finding>& findings() const { return findings_; }
  // Grows whenever `needOf` may come to answer otherwise.
  [[nodiscard]] int64_t revision() const { return revision_; }

  // Adds or replaces it, with the known bug that it matches.
  const Finding& keep(Finding finding);
  // Takes note of a reduction that went to the finding.
  void recall(const Filing& filing);

  [[nodiscard]] Need needOf(const Sighting& sighting) const;
  // Whether this repro would be a finding of its own.
  [[nodiscard]] bool isNovel(const Failure& repro) const { return alikeTo(repro) == nullptr; }

  // The sighting's repro joins a finding, or becomes one.
  const Finding& file(const Sighting& sighting);
  // The finding that explains an unreduced failure best. Null only if the need is `First`.
  [[nodiscard]] const Finding* explain(const Failure& failure) const;
  void count(const Finding& finding, const Sighting& sighting);

 private:
  // What tonight has reduced of one signature.
  struct Trail {
    std::set<std::string> findings;
    triage::Traits symptoms;
    int range = -1;  // The latest.
    int reductions = 0;
  };

  [[nodiscard]] std::vector<const Finding*> candidatesFor(const Failure& failure) const;
  [[nodiscard]] const Finding* alikeTo(const Failure& repro) const;
  [[nodiscard]] const triage::KnownBug* knownBugOf(const Failure& failure) const;
  [[nodiscard]] std::string freshId(const Failure& repro) const;

  targets::Identity target_;
  triage::KnownBugs known_;
  std::map<std::string, Finding> findings_;
  std::map<std::string, Trail> trails_;  // By signature.
  std::multiset<std::string> filings_;   // The finding of each of tonight's repros.
  int64_t revision_ = 0;
};

}  // namespace tilefuzz::campaign
