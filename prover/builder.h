// Writes a model statement by statement, for the front ends.
#pragma once

#include <functional>
#include <string>

#include "prover/model.h"

namespace tilefuzz::prover {

// A front end throws this at what it does not model, and returns it as its result.
struct Refusal {
  Judgement judgement;
};

// An integer type. With one bit, its values are truth values.
struct Width {
  int bits = 32;
  bool isSigned = true;

  [[nodiscard]] Integer least() const { return isSigned ? -(Integer{1} << (bits - 1)) : 0; }
  [[nodiscard]] Integer most() const { return least() + (Integer{1} << bits) - 1; }
};

class Builder {
 public:
  Builder();

  Model model;
  Site site;  // Of the statements that are added next.

  [[noreturn]] void refuse(std::string kind, std::string_view reason) const;
  [[nodiscard]] Model finish();

  void add(Statement::Action action);
  // What `write` adds, as a block of its own.
  [[nodiscard]] Block nested(const std::function<void()>& write);
  void addIf(Term condition, const std::function<void()>& write);
  // `write` adds the body, and gives the assignments that end a trip.
  void addLoop(const Range& range, const std::function<Assign()>& write);

  Term input(std::string name, Input input);
  Term unknown(std::string name, bool isBool = false);
  // A new variable that keeps the value which the term has now.
  Term keep(std::string name, Term value);

  // The token of the group that is `later` after the last one committed.
  Term token(Queue queue, int later);
  void commit(Queue queue);
  // Part `index` of a whole place that has parts of this size.
  Place slotOf(const Place& place, Term index, int64_t bytes);

  Term wrap(Term value, Width width);
  // A binary operator from `Add` to `BitXor`, with the result in the type.
  Term arithmetic(Operator op, Term a, Term b, Width width);
  // Nothing if the count is no constant.
  std::optional<Term> shift(bool isLeft, Term value, Term count, Width width);

 private:
  Block block_;
};

}  // namespace tilefuzz::prover
