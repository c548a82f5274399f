// The campaign's side of guidance: it advises each search, and learns from the answer.
// docs/guidance.md describes it. It sees no more of the compiler than the features of programs.
#pragma once

#include <map>

#include "campaign/guidance/corpus.h"
#include "campaign/store.h"
#include "campaign/task.h"
#include "generator/random.h"

namespace tilefuzz::campaign {

class Guide {
 public:
  explicit Guide(Store& store);

  [[nodiscard]] Advice advise(int64_t position);

  // Adds to the answer's tally. Says whether its program is known to have matched on an earlier
  // night, under the same conditions.
  bool learn(int64_t position, Answer& answer);

 private:
  // How many programs have had it.
  [[nodiscard]] uint32_t& timesSeen(Feature feature);
  void count(const Features& features);
  [[nodiscard]] std::vector<std::string> drawParents(int wanted, generator::Random& random);
  void tallyCoverage(Tally& tally) const;

  Store& store_;
  Corpus corpus_;
  std::vector<uint32_t> branchesSeen_;
  std::map<Feature, uint32_t> othersSeen_;
  std::map<int64_t, Corpus::Heirloom> replaying_;  // By position.
  // By this run.
  int64_t judged_ = 0;
  int64_t failed_ = 0;
};

}  // namespace tilefuzz::campaign
