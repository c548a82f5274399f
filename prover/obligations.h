// What must be shown for a ledger's `Require` statements to hold in every run. It is an induction:
// the invariant of a loop holds on entry, one trip from any state that meets it meets it again, and
// the code after the loop knows no more than it says. No loop is unrolled.
#pragma once

#include <optional>
#include <vector>

#include "prover/features.h"

namespace tilefuzz::prover {

struct Obligation {
  const Statement* statement;
  Term broken;  // It must not be satisfiable.
  // Of an invariant: the table, and the row that it would need.
  std::optional<size_t> table;
  std::vector<Term> row;
};

// The end of each loose range may have any value.
[[nodiscard]] std::vector<Obligation> obligationsOf(Model& model, const Ledger& ledger,
                                                    const std::vector<Range>& loose,
                                                    const std::vector<Table>& tables);

}  // namespace tilefuzz::prover
