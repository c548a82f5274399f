// Keeps the ledger, the store and the findings' folders in step. Each failure throws `Abort`.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "campaign/backlog.h"
#include "campaign/folder.h"
#include "campaign/task.h"

namespace tilefuzz::campaign {

class Clerk {
 public:
  // `setup` goes into the commands that replay findings.
  Clerk(Store& store, const Folder& folder, triage::Setup setup, const triage::KnownBugs& known);
  Clerk(const Clerk&) = delete;
  Clerk& operator=(const Clerk&) = delete;
  ~Clerk() = default;

  [[nodiscard]] Backlog& backlog() { return backlog_; }
  // Grows with each change to a finding but its count.
  [[nodiscard]] int64_t revision() const { return ledger_.revision(); }
  // Those that tonight has replayed or found, in the order of their ids.
  [[nodiscard]] std::vector<Finding> findings() const { return select(ledger_, /*tonight=*/true); }
  [[nodiscard]] std::vector<Finding> unreplayed() const {
    return select(ledger_, /*tonight=*/false);
  }

  void replayed(Finding finding, const Answer& answer);
  void reduced(const Sighting& sighting, const Answer& answer);

  // The findings, and as further ones the failures of new signatures that await their turn. Those
  // get a folder, but the store has them only as failures.
  [[nodiscard]] std::vector<Finding> showUnreduced();
  // Gives their paths.
  [[nodiscard]] std::vector<std::string> writeStrays() const;
  void removeUnlessKept(const std::string& id) const;

 private:
  [[nodiscard]] std::vector<Finding> select(const Ledger& ledger, bool tonight) const;
  void filed(const Sighting& sighting, const Finding& finding);

  Store& store_;
  const Folder& folder_;
  triage::Setup setup_;
  Ledger ledger_;
  Backlog backlog_;
  std::set<std::string> unreplayed_;
};

}  // namespace tilefuzz::campaign
