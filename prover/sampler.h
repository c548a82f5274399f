// Guesses the rows of the loops' invariants, from the states that runs of the ledger reach.
#pragma once

#include <vector>

#include "prover/features.h"
#include "prover/trials.h"

namespace tilefuzz::prover {

// The trials should differ in what they do, and the shortest should come first. The loose
// ranges are also run with each small number of trips, whether or not an input gives it.
void sample(const Model& model, const Ledger& ledger, const std::vector<Trial>& trials,
            const std::vector<Range>& loose, std::vector<Table>& tables);

}  // namespace tilefuzz::prover
