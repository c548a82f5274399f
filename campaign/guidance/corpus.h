// The programs that a folder keeps for one compiler: for each feature, the cheapest that has it.
//
// Each change goes into the store's open transaction, along with the program that caused it. Each
// failure throws `Abort`.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "campaign/database.h"
#include "campaign/guidance/advice.h"
#include "campaign/night.h"

namespace tilefuzz::campaign {

struct CorpusLimits {
  int64_t programs = 1000;
  size_t programBytes = 16 << 10;
  // Of nights in a row on which a program may fail to match.
  int misses = 3;
};

class Corpus {
 public:
  struct Entry {
    int64_t id = 0;
    Specimen specimen;
    int held = 0;      // The features for which it is the cheapest.
    int children = 0;  // How often it has been a parent in this run.
  };

  // A program whose features were measured on another build, or under other conditions.
  struct Heirloom {
    int64_t id = 0;
    std::string program;
    bool sameConditions = false;
  };

  Corpus(Database& database, const Night& night, CorpusLimits limits = {});

  // Those that tonight's build has measured.
  [[nodiscard]] const std::map<int64_t, Entry>& entries() const { return entries_; }
  [[nodiscard]] const std::unordered_map<Feature, Entry*>& holders() const { return holders_; }

  // Keeps a program that matched if it is the cheapest with some feature, and drops those that then
  // no longer are.
  void offer(const Specimen& specimen);

  // Each is given once in a night, the newest first.
  [[nodiscard]] std::optional<Heirloom> nextHeirloom();
  // After its replay, or when it can no longer be used.
  void release(const Heirloom& heirloom);
  // It did not match. The fault may be tonight's, so it gets further nights.
  void postpone(const Heirloom& heirloom);

 private:
  [[nodiscard]] bool improves(const Specimen& specimen) const;
  void admit(int64_t id, Specimen specimen);
  void remove(int64_t id);
  void trim();

  Database& database_;
  const Night& night_;
  CorpusLimits limits_;
  std::map<int64_t, Entry> entries_;
  std::unordered_map<Feature, Entry*> holders_;
  std::vector<Heirloom> heirlooms_;
};

}  // namespace tilefuzz::campaign
