// What the values of a function stand for in the model, while it is being read.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "prover/builder.h"
#include "prover/ttgir/flows.h"
#include "prover/ttgir/syntax.h"

namespace tilefuzz::prover::ttgir {

// A `!ttg.memdesc`. One that is poison has no buffers.
struct View {
  Place place;
  MemoryType type;
  std::vector<int64_t> strides;

  [[nodiscard]] static View whole(Place place, const MemoryType& type) {
    return {std::move(place), type, type.strides()};
  }
};

// A term may speak of a loop's variables, since those change only as a trip ends.
struct Value {
  std::optional<Term> term;  // Of an integer or a token, or the token of a product's result.
  std::optional<View> view;
  Term mask = kTrue;  // Of a tensor of bools: where this is false, they all are.
};

class Values {
 public:
  Values(const Module& module, const Operation& function)
      : flows(module, function), module_(module), values_(module.values.size()) {}

  Builder builder;
  const Flows flows;
  std::map<const Operation*, int> buffers;  // By their allocations.

  [[nodiscard]] Terms& terms() { return builder.model.terms; }
  [[nodiscard]] const std::string& nameOf(ValueId value) const {
    return module_.values[value].name;
  }
  Value& operator[](ValueId value) { return values_[value]; }

  // These refuse an operation that has too few.
  [[nodiscard]] ValueId operand(const Operation& operation, size_t position) const;
  [[nodiscard]] ValueId result(const Operation& operation) const;

  Term number(ValueId value);
  Term truth(ValueId value);
  Term token(ValueId value);
  [[nodiscard]] View view(ValueId value) const;

  // Gives `to` a variable of its own, fit for the values that are like `first`.
  void declare(ValueId to, ValueId first);
  // Adds to an assignment what gives such a variable a value.
  void pass(ValueId to, ValueId from, Assign& assign);

 private:
  [[nodiscard]] std::optional<Queue> queueOf(ValueId value) const;
  Term anyTerm(ValueId value);

  const Module& module_;
  std::vector<Value> values_;
};

}  // namespace tilefuzz::prover::ttgir
