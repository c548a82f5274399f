// Variables, and other state that changes between two reads.
#pragma once

#include "generator/builder.h"

namespace tilefuzz::generator {

// Emits an assignment of a new value to a variable, a field or a thread's own cell.
void assignTo(Builder& b, const Expr& target);
// Adds the value into a variable of an outer scope, which it declares if need be.
void accumulate(Builder& b, const Expr& value);

// A variable or some memory that may be written here, which it makes if there is none.
struct State {
  Expr value;
  std::optional<Memory> memory;
};
[[nodiscard]] State drawState(Builder& b);
// Emits a write that changes what reading the state gives.
void disturb(Builder& b, const State& state);

// Motifs.
void assignVariable(Builder& b);
// A thread's own cell of a global buffer serves as a variable.
void updatePrivateCell(Builder& b);
// One expression twice, most often with a write to what it reads in between.
void repeatAroundWrite(Builder& b);

}  // namespace tilefuzz::generator
