// Chooses what the invariant of a loop speaks of. A poor choice costs a proof, never its soundness.
#pragma once

#include <set>
#include <vector>

#include "prover/ledger.h"

namespace tilefuzz::prover {

// Part of an invariant: at the head of the loop, the features have the values of one of the rows.
struct Table {
  const Statement* loop;  // In the ledger.
  std::vector<Term> features;
  std::set<std::vector<Integer>> rows;
};

// `Coarse` has a small table for each account. `Fine` has one for all, which also knows the truth
// of the conditions of branches.
enum class Grain : uint8_t { Coarse, Fine };

// How many trips ahead the features look.
[[nodiscard]] int64_t horizonOf(const Model& model);

// The counted loops whose end is computed from the inputs alone. A pipeline is mostly right for any
// value of that end, which is far easier to show than how it comes about.
[[nodiscard]] std::vector<Range> looseRangesOf(const Model& model);

// They have no rows yet.
[[nodiscard]] std::vector<Table> tablesFor(Model& model, const Ledger& ledger, Grain grain);

}  // namespace tilefuzz::prover
