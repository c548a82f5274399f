// What a campaign's store says about its nights and findings, at one moment.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "campaign/finding.h"
#include "campaign/tally.h"
#include "diagnostic/error.h"

namespace tilefuzz::campaign::report {

// In the order in which a reader wants them.
inline constexpr std::array kStates = {State::New, State::Returned, State::Known, State::Fixed};

struct NightRecord {
  int64_t number = 0;
  uint64_t seed = 0;
  std::string target;
  std::string version;
  std::string build;  // The commit if it is known, and else the hash.
  std::string faults;
  std::string started;  // In UTC.
  double seconds = 0;
  bool finished = false;
  Counts verdicts;
  Counts unjudged;  // By reason.
  Counts coverage;
  int64_t forms = 0;   // How many any program held.
  int64_t passes = 0;  // How many changed any program.
  std::map<State, int64_t> findings;

  [[nodiscard]] int64_t programs() const;
  [[nodiscard]] int64_t notJudged() const;
  [[nodiscard]] double rate() const { return seconds > 0 ? programs() / seconds : 0; }
  [[nodiscard]] double shareOf(int64_t count) const;
  // "3.6.0 (1a2b3c4d)", and any planted faults.
  [[nodiscard]] std::string release() const;
};

// Nights in a row that left a finding in one state.
struct Spell {
  size_t first = 0;  // Among the history's nights.
  size_t last = 0;
  std::optional<State> state;  // None before it was found.
  int64_t programs = 0;
};

struct FindingRecord {
  std::string id;
  std::string target;
  State state = State::Known;  // After the last night of its target.
  int64_t programs = 0;        // That failed so in that night.
  std::string verdict;
  std::string blame;
  std::string report;
  std::string program;
  int64_t statements = 0;
  bool reduced = false;
  std::string cells;  // The wrong ones, as JSON. Empty if there are none.
  std::string knownBug;
  std::string knownLink;
  std::string replay;  // A command. Empty if the finding's folder is gone.
  std::vector<Spell> spells;

  [[nodiscard]] std::string headline() const { return report.substr(0, report.find('\n')); }
};

struct History {
  std::vector<NightRecord> nights;      // Never empty.
  std::vector<FindingRecord> findings;  // By state, and then the most frequent first.
  int64_t waiting = 0;                  // Failures that are not yet filed under a finding.

  [[nodiscard]] const NightRecord& tonight() const { return nights.back(); }
  [[nodiscard]] int64_t count(State state) const;
  [[nodiscard]] bool judgedNothing() const { return tonight().programs() == tonight().notJudged(); }
  [[nodiscard]] bool needsAttention() const;
  // One sentence, such as "2 new findings and 1 returned".
  [[nodiscard]] std::string conclusion() const;
};

[[nodiscard]] std::vector<std::pair<std::string, int64_t>> largestFirst(const Counts& counts);

// It changes nothing in the folder, and a campaign may be running there.
[[nodiscard]] Result<History> readHistory(const std::string& folder);

}  // namespace tilefuzz::campaign::report
