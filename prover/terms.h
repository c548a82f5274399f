// Formulas over integers and truth values. Equal ones are stored once, and constants are folded.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "launch/element_type.h"

namespace tilefuzz::prover {

enum class Term : int32_t {};

// These mean the same in every `Terms`.
inline constexpr Term kFalse{0};
inline constexpr Term kTrue{1};
inline constexpr Term kZero{2};
inline constexpr Term kOne{3};

// Integers have no bounds. `Wrap` and `Fit` take a value and the two ends of a type's range. Both
// wrap in a run, but a proof assumes that the value of a `Fit` is in that range already.
// clang-format off
enum class Operator : uint8_t {
  Constant, Variable,
  Add, Mul, Div, Rem, FloorDiv, FloorMod, BitAnd, BitOr, BitXor, Wrap, Fit,
  Less, Equal, Not, And, Or, Choice
};
// clang-format on

// For the operators from `Add` to `Not`. A division by zero has no value.
[[nodiscard]] std::optional<Integer> compute(Operator op, std::span<const Integer> operands);

class Terms {
 public:
  struct Node {
    Operator op;
    bool isBool;
    Integer value;  // Of a constant. A variable has its number here.
    std::vector<Term> operands;

    bool operator==(const Node&) const = default;
  };

  Terms();

  [[nodiscard]] size_t size() const { return nodes_.size(); }
  // The reference lasts until the next term is made.
  [[nodiscard]] const Node& operator[](Term term) const {
    return nodes_[static_cast<size_t>(term)];
  }
  [[nodiscard]] std::optional<Integer> constant(Term term) const;
  [[nodiscard]] const std::string& nameOf(Term variable) const;

  Term number(Integer value);
  Term variable(std::string name, bool isBool = false);
  Term make(Operator op, std::vector<Term> operands);

  Term add(Term a, Term b) { return make(Operator::Add, {a, b}); }
  Term times(Term a, Integer factor) { return make(Operator::Mul, {a, number(factor)}); }
  Term sub(Term a, Term b) { return add(a, times(b, -1)); }
  Term ceilDiv(Term a, Term b) { return times(make(Operator::FloorDiv, {times(a, -1), b}), -1); }
  Term min(Term a, Term b) { return choice(less(a, b), a, b); }
  Term max(Term a, Term b) { return choice(less(a, b), b, a); }
  Term less(Term a, Term b) { return make(Operator::Less, {a, b}); }
  Term atMost(Term a, Term b) { return no(less(b, a)); }
  Term equal(Term a, Term b) { return make(Operator::Equal, {a, b}); }
  Term no(Term a) { return make(Operator::Not, {a}); }
  Term all(std::vector<Term> terms) { return make(Operator::And, std::move(terms)); }
  Term any(std::vector<Term> terms) { return make(Operator::Or, std::move(terms)); }
  Term implies(Term a, Term b) { return any({no(a), b}); }
  Term choice(Term condition, Term a, Term b) { return make(Operator::Choice, {condition, a, b}); }
  Term asBool(Term a) { return (*this)[a].isBool ? a : no(equal(a, kZero)); }
  Term asNumber(Term a) { return (*this)[a].isBool ? choice(a, kOne, kZero) : a; }

  // Calls back once for each distinct part, and enters those for which the answer is yes.
  void visit(Term term, const std::function<bool(Term)>& enters) const;
  void addVariables(Term term, std::set<Term>& variables) const;
  [[nodiscard]] std::set<Term> variablesOf(Term term) const;

 private:
  struct Hash {
    size_t operator()(const Node& node) const;
  };

  Term intern(Node node);
  Term junction(Operator op, std::vector<Term> operands);
  Term choose(Term condition, Term a, Term b);

  std::vector<Node> nodes_;
  std::unordered_map<Node, Term, Hash> known_;
  std::vector<std::string> names_;
};

}  // namespace tilefuzz::prover
