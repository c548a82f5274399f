// The integer and bool scalars of a tile program, as terms.
#pragma once

#include <map>
#include <set>

#include "ir/kernel.h"
#include "prover/builder.h"

namespace tilefuzz::prover::tile {

class Scalars {
 public:
  Scalars(const ir::Kernel& kernel, Builder& builder);

  // Any other expression, and any that may differ between threads, gives an unknown value.
  Term termOf(const ir::Expr& expr);
  // A term that keeps the value, whatever is assigned later.
  Term fixed(const ir::Expr& expr);
  // Of a bool tile: a scalar without which it is false throughout.
  Term lastConjunct(const ir::Expr& mask);

  // For a `let` or a `var`.
  void declare(const ir::Stmt& declaration);
  Term declareCounter(const ir::Variable& counter);
  // These ignore a variable that is no such scalar.
  void assign(const ir::Variable& variable, const ir::Expr& value);
  void forget(const ir::Variable& variable);

 private:
  std::optional<Term> compute(const ir::Expr& expr);
  std::optional<Term> unary(const ir::Expr& expr, Term a);
  std::optional<Term> binary(const ir::Expr& expr, Term a, Term b);

  Builder& builder_;
  Terms& terms_;
  std::map<ir::Op, Term> ids_;
  std::map<ir::Variable, Term> values_;
  std::map<ir::Variable, Term> masks_;
  std::set<Term> changing_;
};

}  // namespace tilefuzz::prover::tile
