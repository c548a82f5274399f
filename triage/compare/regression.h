// Blames and reduces a program that costs more under the head than under the base.
#pragma once

#include "reducer/reducer.h"
#include "triage/compare/corpus.h"

namespace tilefuzz::triage::compare {

struct Regression {
  ir::Kernel kernel;
  Change change;
  // The pass from which on the head is worse, with the later ones off on both sides. It is
  // `back-end` if the head is worse with all off, and `ptxas` if both sides have the same PTX.
  std::string blame;
};

// In the first of the plan's measures that is worse. The error says why there is none.
[[nodiscard]] Result<Regression> findRegression(const Plan& plan, const ir::Kernel& kernel);

struct ShrunkRegression {
  Regression regression;
  int queries = 0;
};

// A candidate must be worse in the same measure, must need the blamed pass for that, and must have
// the same verdicts.
[[nodiscard]] Result<ShrunkRegression> shrink(Plan plan, const Regression& regression,
                                              reducer::Options options);

}  // namespace tilefuzz::triage::compare
