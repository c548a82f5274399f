// What a campaign's folder remembers, from night to night. docs/campaigns.md gives the tables.
//
// All changes up to a `commit` are one transaction, so a process that dies leaves the store as it
// was at its last commit. Each failure throws `Abort`.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "campaign/database.h"
#include "campaign/finding.h"
#include "campaign/night.h"
#include "campaign/tally.h"

namespace tilefuzz::campaign {

class Store {
 public:
  // Resumes the last night if it is like `tonight` and unfinished, or if it is the same shard or
  // merge. Or else it starts a night, with a fresh seed if none is given.
  Store(const std::string& path, Night tonight, std::optional<uint64_t> seed);

  [[nodiscard]] const Night& night() const { return night_; }
  // Of the night, resumes included.
  [[nodiscard]] const Tally& tally() const { return tally_; }
  // For a table that has an owner of its own.
  [[nodiscard]] Database& database() { return database_; }
  // `seconds` is the night's time so far.
  void commit(double seconds, bool finished = false);

  void addProgram(int64_t position, Verdict verdict, uint64_t hash, const Tally& tally);
  // Their positions, in order.
  [[nodiscard]] std::deque<int64_t> recordedPrograms();
  [[nodiscard]] int64_t distinctPrograms();
  [[nodiscard]] bool matchedOnEarlierNight(int64_t position, uint64_t hash);

  void addFailure(const Sighting& sighting);
  void addRepro(const Place& place, const Failure& repro);
  // Those that await filing, also from nights that were cut short.
  [[nodiscard]] std::vector<Sighting> pendingFailures();
  // The failure counts towards `finding`, if there is one. `filed` says that its repro was used.
  void settle(const Place& place, const Finding* finding, bool filed);
  // Tonight's.
  [[nodiscard]] std::vector<Filing> filings();

  // Those that tonight has neither replayed nor found, each in the state that it was left in. What
  // a finished night has reported is known.
  [[nodiscard]] std::vector<Finding> earlierFindings();
  // The others.
  [[nodiscard]] std::vector<Finding> findings();
  void save(const Finding& finding);

 private:
  void startNight();
  [[nodiscard]] std::vector<Finding> selectFindings(bool tonight);

  Database database_;
  Night night_;
  Tally tally_;
  Tally unsaved_;
};

// Those that meet an SQL condition, with their repros.
[[nodiscard]] std::vector<Sighting> readFailures(Database& database, const std::string& condition,
                                                 Database::Values values);
void writeSighting(Database& database, const Sighting& sighting);

}  // namespace tilefuzz::campaign
