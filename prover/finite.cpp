#include "prover/finite.h"

#include <array>

namespace tilefuzz::prover {
namespace {

constexpr size_t kMostCases = 64;

}  // namespace

Term FiniteValues::simplify(Term term) {
  const Terms::Node node = terms_[term];
  if ((node.op != Operator::Less && node.op != Operator::Equal) || terms_[node.operands[0]].isBool)
    return term;
  const std::optional<Values> values = combine(node);
  if (!values) return term;
  if (!values->contains(0)) return kTrue;
  return values->contains(1) ? values->at(1) : kFalse;
}

const std::optional<FiniteValues::Values>& FiniteValues::valuesOf(Term term) {
  if (const auto found = known_.find(term); found != known_.end()) return found->second;
  const Terms::Node node = terms_[term];
  std::optional<Values> values;
  if (node.op == Operator::Constant) {
    values = Values{{node.value, kTrue}};
  } else if (node.op == Operator::Choice) {
    if (valuesOf(node.operands[1]) && valuesOf(node.operands[2]))
      values = choose(node.operands[0], *valuesOf(node.operands[1]), *valuesOf(node.operands[2]));
  } else if (node.op != Operator::Variable) {
    values = combine(node);
  }
  return known_[term] = std::move(values);
}

std::optional<FiniteValues::Values> FiniteValues::choose(Term condition, const Values& then,
                                                         const Values& otherwise) {
  Values values = then;
  values.insert(otherwise.begin(), otherwise.end());
  if (values.size() > kMostCases) return std::nullopt;
  for (auto& [value, when] : values)
    when = terms_.choice(condition, then.contains(value) ? then.at(value) : kFalse,
                         otherwise.contains(value) ? otherwise.at(value) : kFalse);
  return values;
}

std::optional<FiniteValues::Values> FiniteValues::combine(const Terms::Node& node) {
  if (!valuesOf(node.operands[0]) || !valuesOf(node.operands[1])) return std::nullopt;
  const Values& first = *valuesOf(node.operands[0]);
  const Values& second = *valuesOf(node.operands[1]);
  if (first.size() * second.size() > kMostCases) return std::nullopt;
  // Only the end of a type's range comes third.
  const Integer third = terms_.constant(node.operands.back()).value_or(0);
  std::map<Integer, std::vector<Term>> ways;
  for (const auto& [a, whenA] : first) {
    for (const auto& [b, whenB] : second) {
      const std::optional<Integer> value = compute(node.op, std::array{a, b, third});
      if (!value) return std::nullopt;
      ways[*value].push_back(terms_.all({whenA, whenB}));
    }
  }
  Values values;
  for (const auto& [value, conditions] : ways) values[value] = terms_.any(conditions);
  return values;
}

}  // namespace tilefuzz::prover
