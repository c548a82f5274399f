// Proves a model by induction over its loops. Runs suggest an invariant for each loop, and the
// solver checks it against the code, so a wrong suggestion never gives a proof.
#pragma once

#include <string>
#include <vector>

#include "prover/obligations.h"
#include "prover/prover.h"

namespace tilefuzz::prover {

class Induction {
 public:
  // The model must have been pruned. The trials are as `sample` takes them.
  Induction(Model& model, const std::vector<Trial>& trials)
      : model_(model), ledger_(keepLedger(model)), trials_(trials) {}

  // It is `proved` or `unsupported`, and has the last query.
  [[nodiscard]] Proof attempt(Solver& solver);
  // Without solving it.
  [[nodiscard]] std::string firstQuery();

  // A value for each input with which the attempt broke down, or nothing.
  [[nodiscard]] const std::vector<Integer>& hint() const { return hint_; }

 private:
  void start(Grain grain);
  void pose(bool withProbes);
  Proof finish(Solver& solver);
  const Statement* learnFrom(const std::vector<Integer>& values);

  Model& model_;
  Ledger ledger_;
  const std::vector<Trial>& trials_;
  std::vector<Range> loose_;
  std::vector<Table> tables_;
  std::vector<Obligation> obligations_;
  Query query_;
  std::vector<Integer> hint_;
};

}  // namespace tilefuzz::prover
