// Variables, and other state that changes between two reads.
#pragma once

#include <optional>

#include "generator/builder.h"

namespace tilefuzz::generator {

// A variable, a field or a thread's own cell, which it declares if there is none.
[[nodiscard]] Expr anyAssignable(Builder& b);
// Emits an assignment to one of those or to part of it, most often one that uses the old value.
void assignTo(Builder& b, const Expr& whole);
// Emits a plain assignment.
void overwriteValue(Builder& b, const Expr& target);
// Adds the value into a variable of an outer scope, which it declares if need be.
void accumulate(Builder& b, const Expr& value);

// Something assignable, or some memory that may be written here.
struct State {
  Expr value;
  std::optional<Memory> memory;

  // Where it is no memory.
  [[nodiscard]] Expr target() const { return value.is(Op::Load) ? value[0] : value; }
};

[[nodiscard]] State drawState(Builder& b);
// Its value, or one grown from that.
[[nodiscard]] Expr readState(Builder& b, const State& state);
// Emits a write that changes what reading the state gives.
void disturb(Builder& b, const State& state);

// The motif.
void assignVariable(Builder& b);

}  // namespace tilefuzz::generator
