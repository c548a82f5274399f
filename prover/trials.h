// Inputs to run a model on, chosen so that its loops make all the small numbers of trips.
#pragma once

#include <map>
#include <vector>

#include "prover/model.h"

namespace tilefuzz::prover {

struct Trial {
  std::vector<Integer> inputs;  // One for each of the model's.
  Integer memory = 0;           // What every scalar load gives.
  uint64_t seed = 0;            // For the values that are not modelled.
  // Terms that have these values, whatever their operands. No real run need be like that.
  std::map<Term, Integer> pinned;
};

// The values of a launch, by the position of the parameter.
using Given = std::map<size_t, Integer>;

// Enough to fill a pipeline, turn it through both phases, and drain it.
[[nodiscard]] int64_t mostTripsOfTrial(const Model& model);

// Those that differ least from `given` come first. They depend on the arguments alone.
[[nodiscard]] std::vector<Trial> trialsFor(const Model& model, const Given& given);

// Each of the trials with some of its inputs taken from `hint`, which has a value for each.
[[nodiscard]] std::vector<Trial> blend(const std::vector<Trial>& trials,
                                       const std::vector<Integer>& hint);

}  // namespace tilefuzz::prover
