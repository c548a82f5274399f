#include "prover/sampler.h"

#include "prover/runner.h"

namespace tilefuzz::prover {
namespace {

constexpr int64_t kMostTrips = 150;
// It gives up after so many runs in a row that showed nothing new.
constexpr int kPatience = 8;

class Sampler final : public Runner {
 public:
  Sampler(const Model& model, std::vector<Table>& tables)
      : Runner(model), tables_(tables), horizon_(horizonOf(model)) {}

  // With `stretch`, each long loop makes so many trips before its end comes into sight, whatever
  // its bounds say. So a loop with fixed bounds also ends in every state of its rotation.
  bool findsMore(const Block& body, const Trial& trial, std::optional<int64_t> stretch = {}) {
    stretch_ = stretch;
    found_ = false;
    run(body, trial, kMostTrips);
    return found_;
  }

 private:
  [[nodiscard]] bool variesLoads() const override { return true; }

  void perform(const Statement& statement) override {
    if (valueOf(statement.as<Require>()->condition) == 0) stop();
  }

  std::vector<std::vector<Integer>> rowsAt(const Statement& loop) {
    std::vector<std::vector<Integer>> rows(tables_.size());
    for (size_t position = 0; position < tables_.size(); ++position)
      if (tables_[position].loop == &loop)
        for (const Term feature : tables_[position].features)
          rows[position].push_back(valueOf(feature));
    return rows;
  }

  void atHead(const Statement& loop, int64_t trip) override {
    std::vector<std::vector<Integer>> rows = rowsAt(loop);
    if (const std::optional<Range>& range = loop.as<Loop>()->range; range && stretch_) {
      const Integer counter = valueOf(range->counter);
      const Integer left = tripsLeft(*range);
      const Integer wanted = horizon_ + (trip < *stretch_ ? 2 : 1);
      if (left > horizon_ && left != wanted) {
        set(range->counter, counter + ((left - wanted) * valueOf(range->step)));
        // The jump must be one that the invariant cannot see.
        if (rowsAt(loop) != rows) set(range->counter, counter);
      }
    }
    for (size_t position = 0; position < tables_.size(); ++position)
      if (tables_[position].loop == &loop)
        found_ = tables_[position].rows.insert(std::move(rows[position])).second || found_;
  }

  std::vector<Table>& tables_;
  int64_t horizon_;
  std::optional<int64_t> stretch_;
  bool found_ = false;
};

}  // namespace

void sample(const Model& model, const Ledger& ledger, const std::vector<Trial>& trials,
            const std::vector<Range>& loose, std::vector<Table>& tables) {
  if (trials.empty() || tables.empty()) return;
  Sampler sampler(model, tables);
  int idle = 0;
  for (auto trial = trials.begin(); trial != trials.end() && idle < kPatience; ++trial)
    idle = sampler.findsMore(ledger.body, *trial) ? 0 : idle + 1;
  idle = 0;
  Trial longest = trials.back();
  for (int64_t trips = 0; trips <= mostTripsOfTrial(model) && !loose.empty(); ++trips) {
    for (const auto& [counter, from, to, step] : loose)
      longest.pinned[to] = *model.terms.constant(from) + (trips * *model.terms.constant(step));
    sampler.findsMore(ledger.body, longest);
  }
  for (int64_t stretch = 0; stretch < kMostTrips && idle < kPatience / 2; ++stretch, ++longest.seed)
    idle = sampler.findsMore(ledger.body, longest, stretch) ? 0 : idle + 1;
}

}  // namespace tilefuzz::prover
