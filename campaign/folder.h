// The files of a campaign. Each failure throws `Abort`.
//
//   store.sqlite
//   findings/ID/original.tile, reduced.tile, report.txt, others/POSITION.tile
//   strays/HASH.tile
//   unjudged/REASON.tile
#pragma once

#include <string>

#include "campaign/finding.h"
#include "process/descriptor.h"
#include "triage/setup.h"

namespace tilefuzz::campaign {

// Of the smallest program that shows the finding.
[[nodiscard]] std::string reproPath(const std::string& folder, const Finding& finding);

// The verdict, the evidence and the command that replays it.
[[nodiscard]] std::string reportOn(const std::string& folder, const Finding& finding,
                                   const triage::Setup& setup);

[[nodiscard]] std::string unjudgedFolder(const std::string& folder);

[[nodiscard]] std::string storePathIn(const std::string& folder);

// Whether a campaign is running in it.
[[nodiscard]] bool isInUse(const std::string& folder);

class Folder {
 public:
  // Creates it if need be, and keeps every other process out until this one ends.
  explicit Folder(std::string path);

  [[nodiscard]] std::string storePath() const { return storePathIn(path_); }

  void write(const Finding& finding, const triage::Setup& setup) const;
  // Its other failing programs take the place of those from earlier nights.
  void writeOthers(const Finding& finding) const;
  void remove(const std::string& findingId) const;
  // A shard's repro that no finding stands for. It gives the path.
  [[nodiscard]] std::string writeStray(const Sighting& sighting) const;
  void copyUnjudged(const std::string& otherFolder) const;
  // One example for each reason. `account` becomes a comment.
  void writeUnjudged(const std::string& reason, const std::string& account,
                     const std::string& program) const;

 private:
  std::string path_;
  process::Descriptor lock_;
};

}  // namespace tilefuzz::campaign
