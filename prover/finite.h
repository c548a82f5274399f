// Turns a comparison of integers that have few possible values, such as slots and the counts of an
// mbarrier, into plain logic. A solver is several times faster on that than on arithmetic.
#pragma once

#include <map>
#include <optional>
#include <unordered_map>

#include "prover/terms.h"

namespace tilefuzz::prover {

class FiniteValues {
 public:
  explicit FiniteValues(Terms& terms) : terms_(terms) {}

  // A term that is equal to this one.
  Term simplify(Term term);

 private:
  // For each value, when the term has it. Exactly one of those conditions holds.
  using Values = std::map<Integer, Term>;

  const std::optional<Values>& valuesOf(Term term);
  std::optional<Values> choose(Term condition, const Values& then, const Values& otherwise);
  std::optional<Values> combine(const Terms::Node& node);

  Terms& terms_;
  std::unordered_map<Term, std::optional<Values>> known_;
};

}  // namespace tilefuzz::prover
