#include "prover/terms.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace tilefuzz::prover {
namespace {

Integer floorMod(Integer a, Integer b) {
  const Integer rest = a % b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

}  // namespace

std::optional<Integer> compute(Operator op, std::span<const Integer> operands) {
  const Integer a = operands[0];
  const Integer b = operands.size() > 1 ? operands[1] : 0;
  if (op >= Operator::Div && op <= Operator::FloorMod && b == 0) return std::nullopt;
  switch (op) {
    case Operator::Add: return a + b;
    // Only a product of two u64 passes 127 bits, and that is wrapped next.
    case Operator::Mul: return static_cast<__uint128_t>(a) * static_cast<__uint128_t>(b);
    case Operator::Div: return a / b;
    case Operator::Rem: return a % b;
    case Operator::FloorDiv: return (a - floorMod(a, b)) / b;
    case Operator::FloorMod: return floorMod(a, b);
    case Operator::BitAnd: return a & b;
    case Operator::BitOr: return a | b;
    case Operator::BitXor: return a ^ b;
    case Operator::Wrap:
    case Operator::Fit:
      return a >= b && a <= operands[2] ? a : b + floorMod(a - b, operands[2] - b + 1);
    case Operator::Less: return a < b;
    case Operator::Equal: return a == b;
    case Operator::Not: return a == 0;
    default: std::unreachable();
  }
}

Terms::Terms() {
  for (const bool isBool : {true, false})
    for (const int value : {0, 1}) intern({Operator::Constant, isBool, value});
}

size_t Terms::Hash::operator()(const Node& node) const {
  constexpr size_t kMixer = 0x9e3779b97f4a7c15;
  size_t hash = (static_cast<size_t>(node.value) * kMixer) + static_cast<size_t>(node.op);
  for (const Term operand : node.operands) hash = (hash * kMixer) + static_cast<size_t>(operand);
  return hash;
}

Term Terms::intern(Node node) {
  const auto [place, isNew] = known_.try_emplace(node, static_cast<Term>(nodes_.size()));
  if (isNew) nodes_.push_back(std::move(node));
  return place->second;
}

std::optional<Integer> Terms::constant(Term term) const {
  const Node& node = (*this)[term];
  return node.op == Operator::Constant ? std::optional(node.value) : std::nullopt;
}

const std::string& Terms::nameOf(Term variable) const { return names_[(*this)[variable].value]; }

Term Terms::number(Integer value) { return intern({Operator::Constant, false, value}); }

Term Terms::variable(std::string name, bool isBool) {
  names_.push_back(std::move(name));
  return intern({Operator::Variable, isBool, std::ssize(names_) - 1});
}

Term Terms::junction(Operator op, std::vector<Term> operands) {
  const auto [neutral, decisive] =
      op == Operator::And ? std::pair(kTrue, kFalse) : std::pair(kFalse, kTrue);
  if (std::ranges::count(operands, decisive) > 0) return decisive;
  std::erase(operands, neutral);
  operands.erase(std::ranges::unique(operands).begin(), operands.end());
  if (operands.size() < 2) return operands.empty() ? neutral : operands.front();
  return intern({op, true, 0, std::move(operands)});
}

Term Terms::choose(Term condition, Term a, Term b) {
  if (condition == kTrue || a == b) return a;
  if (condition == kFalse) return b;
  if (a == kTrue) return any({condition, b});
  if (a == kFalse) return all({no(condition), b});
  if (b == kTrue) return implies(condition, a);
  if (b == kFalse) return all({condition, a});
  return intern({Operator::Choice, (*this)[a].isBool, 0, {condition, a, b}});
}

Term Terms::make(Operator op, std::vector<Term> operands) {
  if (op == Operator::And || op == Operator::Or) return junction(op, std::move(operands));
  if (op == Operator::Choice) return choose(operands[0], operands[1], operands[2]);

  const bool isBool = op >= Operator::Less;
  if (std::ranges::all_of(operands, [&](Term term) { return constant(term).has_value(); })) {
    std::vector<Integer> values(operands.size());
    std::ranges::transform(operands, values.begin(), [&](Term term) { return *constant(term); });
    if (const std::optional<Integer> value = compute(op, values))
      return intern({Operator::Constant, isBool, *value});
  }
  const bool commutes = op == Operator::Add || op == Operator::Mul || op == Operator::Equal ||
                        (op >= Operator::BitAnd && op <= Operator::BitXor);
  if (commutes && constant(operands[0])) std::swap(operands[0], operands[1]);
  const Term first = operands.front();
  const Term last = operands.back();
  if (op == Operator::Not && (*this)[first].op == op) return (*this)[first].operands[0];
  if (op == Operator::Equal && (last == kTrue || last == kFalse))
    return last == kTrue ? first : no(first);
  if (op == Operator::Mul && last == kZero) return kZero;
  if ((op == Operator::Add && last == kZero) ||
      (last == kOne && (op == Operator::Mul || op == Operator::Div || op == Operator::FloorDiv)))
    return first;
  return intern({op, isBool, 0, std::move(operands)});
}

void Terms::visit(Term term, const std::function<bool(Term)>& enters) const {
  std::unordered_set<Term> seen;
  for (std::vector<Term> left = {term}; !left.empty();) {
    const Term next = left.back();
    left.pop_back();
    if (seen.insert(next).second && enters(next))
      left.insert(left.end(), (*this)[next].operands.begin(), (*this)[next].operands.end());
  }
}

void Terms::addVariables(Term term, std::set<Term>& variables) const {
  visit(term, [&](Term part) {
    if ((*this)[part].op == Operator::Variable) variables.insert(part);
    return true;
  });
}

std::set<Term> Terms::variablesOf(Term term) const {
  std::set<Term> variables;
  addVariables(term, variables);
  return variables;
}

}  // namespace tilefuzz::prover
