// Terms as SMT-LIB text, in linear integer arithmetic. What is not linear becomes a function of
// which the solver knows nothing, so whatever it proves holds for the real one too.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "prover/terms.h"

namespace tilefuzz::prover {

struct Query {
  std::string text;                 // It ends in `(check-sat)`.
  std::vector<std::string> probes;  // Constants that have the values of the probes.
};

// Asks whether the formula can be true.
[[nodiscard]] Query queryFor(const Terms& terms, Term formula, std::span<const Term> probes);

}  // namespace tilefuzz::prover
