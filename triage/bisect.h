// Finds the revision of a compiler at which a program's verdict changes, or its cost.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "triage/compare/measures.h"
#include "triage/setup.h"

namespace tilefuzz::triage {

struct Revision {
  std::string name;
  std::string note;  // A commit's subject.
};

struct History {
  std::vector<Revision> revisions;  // From the good end to the bad one.
  bool backwards = false;           // The good end is the newer, so the change is a fix.
  // Installs or builds one. If that fails, it is skipped.
  std::function<Result<Setup>(const Revision&)> prepare;
};

// What a revision makes of the program. In the search for a regression the verdict plays no part.
struct Reading {
  Outcome outcome;
  std::vector<compare::Change> costs;  // Against the base.
};

// If it fails, the revision is skipped.
using Examiner = std::function<Result<Reading>(const Setup&)>;

[[nodiscard]] Examiner verdictsOn(const ir::Kernel& kernel);

struct Trial {
  // A revision that fails in another way than the bad end says nothing about this bug.
  enum class Side : uint8_t { Good, Bad, Skipped };

  size_t position = 0;
  Side side = Side::Skipped;
  Result<Reading> reading;
};

struct Bisection {
  std::vector<Trial> trials;  // By position.
  // All revisions between these two were skipped, and any of them may be the change.
  size_t lastGood = 0;
  size_t firstBad = 0;
};

// It is an error if the good end does not match, or the bad end neither fails nor is rejected.
// Of several measures in which the bad end is worse, only the first is followed.
[[nodiscard]] Result<Bisection> bisect(const Examiner& examine, const History& history,
                                       const std::function<void(const Trial&)>& onTrial);

}  // namespace tilefuzz::triage
