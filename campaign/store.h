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

// When a search met a failure.
struct Sighting {
  int64_t position = 0;  // Of the program.
  double seconds = 0;
};

// A failure that is kept for reduction. It stands for the later ones of its signature.
struct Sample {
  int64_t id = 0;
  int64_t night = 0;
  Failure failure;
  bool repeat = false;  // Its signature already has a finding, so it can only improve on that.
};

class Store {
 public:
  // Resumes the last night if it is unfinished and was of this setup and seed. Or else it starts a
  // night, with a fresh seed if none is given.
  Store(const std::string& path, const targets::Identity& target, const std::string& setup,
        std::optional<uint64_t> seed);

  [[nodiscard]] const Night& night() const { return night_; }
  // Of the night, resumes included.
  [[nodiscard]] const Tally& tally() const { return tally_; }
  // `seconds` is the night's time so far.
  void commit(double seconds, bool finished = false);

  void addProgram(int64_t position, Verdict verdict, uint64_t hash, const Tally& tally);
  // By position.
  [[nodiscard]] std::vector<bool> recordedPrograms();
  [[nodiscard]] int64_t distinctPrograms();
  [[nodiscard]] bool matchedOnEarlierNight(int64_t position, uint64_t hash);

  // It becomes a sample if it is the night's first of its signature and verdict, and ever more
  // rarely after that. A replayed repro has no sighting.
  std::optional<Sample> addFailure(const Failure& failure, std::optional<Sighting> sighting);
  // Those that await reduction, also from nights that were cut short.
  [[nodiscard]] std::deque<Sample> pendingSamples();
  // The sample and those that it stands for count towards `finding`, or else stay where they are.
  void settle(const Sample& sample, const std::optional<std::string>& finding);

  // Those that tonight has neither replayed nor found, each in the state that it was left in. What
  // a finished night has reported is known.
  [[nodiscard]] std::vector<Finding> earlierFindings();
  // The others, in the order of their ids.
  [[nodiscard]] std::vector<Finding> findings();
  // Fills in what tonight's search has met of it.
  void countSightings(Finding& finding);
  void save(const Finding& finding);

 private:
  void checkFormat(const std::string& path);
  void startNight(const std::string& setup, uint64_t seed);
  void addSighting(int64_t sample, const Sighting& sighting, const std::string& program);
  [[nodiscard]] std::vector<Finding> selectFindings(bool tonight);

  Database database_;
  Night night_;
  Tally tally_;
  Tally unsaved_;
};

}  // namespace tilefuzz::campaign
