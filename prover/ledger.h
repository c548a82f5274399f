// Restates a model's operations as plain variables, so that race freedom becomes a set of `Require`
// statements about a program of assignments, branches and loops.
//
// For each slot and queue there is a row of truth values: whether an operation on the slot is in
// the open group, in the last group committed, in the one before, and so on. A commit shifts the
// row, and a wait clears its end. That state is finite however long a loop runs.
#pragma once

#include <optional>
#include <vector>

#include "prover/model.h"

namespace tilefuzz::prover {

// Variables whose changes depend on no other account's.
struct Account {
  std::vector<Term> variables;
  std::vector<Term> conditions;  // That decide whether and how they change.
  std::optional<Queue> queue;
  int64_t depth = 0;  // Of a queue: groups that are this old, or older, are not told apart.
};

struct Ledger {
  Block body;
  std::vector<Account> accounts;
};

// The model must have been pruned. Only its terms change.
[[nodiscard]] Ledger keepLedger(Model& model);

}  // namespace tilefuzz::prover
