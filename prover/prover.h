// Proves a model free of races for all its inputs, or finds a run that has one.
#pragma once

#include <string>
#include <vector>

#include "prover/model.h"
#include "prover/solver.h"
#include "prover/trials.h"
#include "prover/witness.h"

namespace tilefuzz::prover {

struct Options {
  Given given;              // Witnesses stay close to these values where they can.
  bool wantsQuery = false;  // Even if a run shows a race, so that the solver is not asked.
};

struct Proof {
  Judgement judgement;  // `proved`, `race` or `unsupported`.
  // A few runs that go wrong, on different inputs. If the verdict is `race`, it is the first's.
  std::vector<Witness> witnesses;
  std::string query;   // The last one, which has no solution in a proof.
  std::string digest;  // Its SHA-256, if Z3 or the cache answered it.
  bool isCached = false;
};

[[nodiscard]] Proof prove(Model model, Solver& solver, const Options& options = {});

}  // namespace tilefuzz::prover
