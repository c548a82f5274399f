// The work that a campaign hands to its workers, and what comes back.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include "campaign/finding.h"
#include "campaign/guidance/advice.h"
#include "campaign/tally.h"
#include "generator/generator.h"
#include "triage/judge.h"
#include "triage/known_bugs.h"

namespace tilefuzz::campaign {

// What the generator is given for a night's program at this position.
[[nodiscard]] uint64_t programSeed(uint64_t nightSeed, int64_t position);

// The night's program at this position, with the options that are drawn for it. No chip is newer
// than `newestChip`.
[[nodiscard]] ir::Kernel programAt(uint64_t nightSeed, int64_t position,
                                   const targets::Target& target, int newestChip);
// The same, with its right answer.
[[nodiscard]] generator::Test testAt(uint64_t nightSeed, int64_t position,
                                     const targets::Target& target, int newestChip);

// Generate a program and judge it.
struct Search {
  uint64_t seed = 0;
  int64_t position = 0;
  int newestChip = executor::kNewestSimulatedChip;
  std::vector<triage::KnownBug> cures;  // To try on a failure.
  std::optional<Advice> advice;         // In a guided night.
};

// Judge a failing program again, and blame it with care.
struct Revisit {
  std::string program;
  double reduceSeconds = 0;  // The time in which to reduce it first. With none, it stays as it is.
};

// Give a failure its wrong cells, and leave the rest as it is.
struct Picture {
  Failure failure;
};

// Compile a program for a pack, and run nothing.
struct Build {
  std::variant<Search, Source> program;
};

// Judge a line of a pack.
struct Trial {
  std::string line;
};

// Take a line of verdicts for a search's own outcome.
struct Import {
  std::string line;
  std::vector<triage::KnownBug> cures;
};

using Task = std::variant<Search, Revisit, Picture, Build, Trial, Import>;

struct Answer {
  Judgement judgement;
  std::optional<Failure> failure;  // Of a finding, and of a program that is rejected.
  // A revisit has none of the rest.
  std::string program;  // Unless it matched.
  uint64_t hash = 0;    // Of its text.
  Tally tally;
  std::optional<Specimen> specimen;  // Of a search with advice.
  std::string name;                  // Of a program in a pack.
  std::string line;                  // For a pack, or for its verdicts.
};

// A search whose program is yet to be judged.
struct Draft {
  Search search;
  Specimen chosen;
  ir::Kernel kernel;
  double seconds = 0;  // To generate it.
};

// Any task but a search is done at once.
[[nodiscard]] std::variant<Draft, Answer> begin(const Task& task, triage::Judge& judge);
[[nodiscard]] Answer finish(const Draft& draft, const triage::Case& tested, triage::Judge& judge);

}  // namespace tilefuzz::campaign
