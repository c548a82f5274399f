// Bugs that someone has reported, as data. docs/known-bugs.md describes the file.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "triage/duplicates.h"
#include "triage/judge.h"

namespace tilefuzz::triage {

// An empty condition always holds.
struct KnownBug {
  std::string name;
  std::string link;
  std::string target;
  std::string from;    // The first release that has it,
  std::string before;  // and the first that is right again.
  std::vector<std::string> blames;
  std::vector<Verdict> verdicts;
  std::string message;  // A part of the report.
  Traits traits;
  targets::Options cure;  // With these options, it does not show.
};

// What is known of a failing program.
struct Symptoms {
  Verdict verdict = Verdict::Mismatch;
  std::string_view blame;
  std::string_view report;
  const Traits& traits;
  std::string_view curedBy;
};

struct KnownBugs {
  std::string origin;  // The file, or nothing for those that tilefuzz comes with.
  std::vector<KnownBug> bugs;
  // The user has said that these are known. Otherwise they only give findings a name.
  bool accepted = false;

  // The one that fits best, or null. Any long program has a bug's traits, so unless the message or
  // the cure has told which bug it is, the program must have few others.
  [[nodiscard]] const KnownBug* match(const targets::Identity& target,
                                      const Symptoms& symptoms) const;
  // Those of the target's release that have a cure. It names a cure that the target does not take.
  [[nodiscard]] Result<std::vector<KnownBug>> curesFor(const targets::Target& target) const;
};

[[nodiscard]] Result<KnownBugs> parseKnownBugs(const Source& source);
[[nodiscard]] KnownBugs shippedKnownBugs();

// A line of evidence, or nothing if there is no name.
[[nodiscard]] std::string describeKnownBug(const std::string& name, const std::string& link);

// What the cures of known bugs do to a failure. At most one of the two is set.
struct Treatment {
  const KnownBug* curedBy = nullptr;
  std::optional<Case> remaining;  // The program with the cures on, which still fails.
};

// It takes one compilation if one bug's traits are in the program, and none if no bug's are.
[[nodiscard]] Treatment treat(Judge& judge, const Case& failure,
                              const std::vector<KnownBug>& cures);

}  // namespace tilefuzz::triage
