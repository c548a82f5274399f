#include "prover/obligations.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <unordered_map>
#include <utility>

#include "prover/finite.h"

namespace tilefuzz::prover {
namespace {

using Row = std::vector<Integer>;

// A decision tree, which says once what many rows have in common.
Term oneOf(Terms& terms, FiniteValues& finite, const std::vector<Term>& features,
           const std::vector<const Row*>& rows, const std::vector<size_t>& columns) {
  if (rows.empty()) return kFalse;
  std::vector<Term> facts;
  std::vector<size_t> open;
  for (const size_t column : columns) {
    const Integer value = (*rows.front())[column];
    const Term feature = features[column];
    if (std::ranges::any_of(rows, [&](const Row* row) { return (*row)[column] != value; }))
      open.push_back(column);
    else if (terms[feature].isBool)
      facts.push_back(value != 0 ? feature : terms.no(feature));
    else
      facts.push_back(finite.simplify(terms.equal(feature, terms.number(value))));
  }
  if (open.empty()) return terms.all(facts);
  std::map<Integer, std::vector<const Row*>> groups;
  for (const Row* row : rows) groups[(*row)[open.front()]].push_back(row);
  std::vector<Term> cases;
  cases.reserve(groups.size());
  for (const auto& [value, group] : groups)
    cases.push_back(oneOf(terms, finite, features, group, open));
  facts.push_back(terms.any(cases));
  return terms.all(facts);
}

// Runs the ledger once, on symbols.
class Walker {
 public:
  Walker(Model& model, const std::vector<Range>& loose, const std::vector<Table>& tables)
      : terms_(model.terms), finite_(model.terms), tables_(tables) {
    for (const Range& range : loose) loose_[range.to] = terms_.variable("end");
    for (const Input& input : model.inputs) {
      const Term variable = input.variable;
      state_.values[variable] = variable;
      assume(terms_.atMost(terms_.number(input.least), variable));
      assume(terms_.atMost(variable, terms_.number(input.most)));
    }
  }

  std::vector<Obligation> take() { return std::move(obligations_); }

  void walk(const Block& block) {
    for (const Statement& statement : block)
      std::visit(Cases{[&](const Assign& assign) {
                         std::vector<Term> values(assign.values.size());
                         std::ranges::transform(
                             assign.values, values.begin(),
                             [&](const auto& pair) { return valueOf(pair.second); });
                         for (size_t position = 0; position < values.size(); ++position)
                           state_.values[assign.values[position].first] = values[position];
                         known_.clear();
                       },
                       [&](const Choose& choose) { forget(choose.variable); },
                       [&](const Assume& action) { assume(valueOf(action.condition)); },
                       [&](const Require& require) {
                         oblige({&statement, terms_.no(valueOf(require.condition))});
                       },
                       [&](const Branch& action) { branch(action); },
                       [&](const Loop& action) { loop(statement, action); },
                       [](const auto&) { std::unreachable(); }},
                 statement.action);
  }

 private:
  struct State {
    std::map<Term, Term> values;
    Term reached = kTrue;
  };

  void assume(Term fact) { state_.reached = terms_.all({state_.reached, fact}); }

  void oblige(Obligation obligation) {
    obligation.broken = terms_.all({state_.reached, obligation.broken});
    if (obligation.broken != kFalse) obligations_.push_back(std::move(obligation));
  }

  void forget(Term variable) {
    state_.values[variable] = terms_.variable(terms_.nameOf(variable), terms_[variable].isBool);
    known_.clear();
  }

  // Where an invariant lists the values of an integer, it need not be able to have any other.
  void loosen(Term variable, const Statement& loop) {
    std::set<Integer> values;
    for (const Table& table : tables_) {
      const auto feature = std::ranges::find(table.features, variable);
      if (table.loop != &loop || feature == table.features.end()) continue;
      for (const Row& row : table.rows) values.insert(row[feature - table.features.begin()]);
    }
    forget(variable);
    if (terms_[variable].isBool || values.empty()) return;
    Term& value = state_.values[variable] = terms_.number(*values.begin());
    for (const Integer other : std::views::drop(values, 1)) {
      const std::string name = fmt::format("{} is {}", terms_.nameOf(variable), other);
      value = terms_.choice(terms_.variable(name, true), terms_.number(other), value);
    }
  }

  State replace(State state) {
    known_.clear();
    return std::exchange(state_, std::move(state));
  }

  [[nodiscard]] Term valueIn(const State& state, Term variable) const {
    if (const auto found = state.values.find(variable); found != state.values.end())
      return found->second;
    return terms_[variable].isBool ? kFalse : kZero;
  }

  Term valueOf(Term term) {
    const Operator op = terms_[term].op;
    if (op == Operator::Constant) return term;
    if (op == Operator::Variable) return valueIn(state_, term);
    if (const auto found = loose_.find(term); found != loose_.end()) return found->second;
    if (const auto found = known_.find(term); found != known_.end()) return found->second;
    std::vector<Term> operands = terms_[term].operands;
    for (Term& operand : operands) operand = valueOf(operand);
    const bool trusted = op == Operator::Fit && !terms_.constant(operands.front());
    const Term value =
        trusted ? operands.front() : finite_.simplify(terms_.make(op, std::move(operands)));
    return known_[term] = value;
  }

  void branch(const Branch& branch) {
    const Term taken = valueOf(branch.condition);
    const State before = state_;
    assume(taken);
    const Term enteredThen = state_.reached;
    walk(branch.then);
    const State then = replace(before);
    assume(terms_.no(taken));
    const Term enteredOtherwise = state_.reached;
    walk(branch.otherwise);

    State joined{then.values, before.reached};
    if (then.reached != enteredThen || state_.reached != enteredOtherwise)
      joined.reached = terms_.any({then.reached, state_.reached});
    joined.values.insert(state_.values.begin(), state_.values.end());
    for (auto& [variable, value] : joined.values)
      value = terms_.choice(taken, valueIn(then, variable), valueIn(state_, variable));
    replace(std::move(joined));
  }

  // Calls back for each of the loop's tables, with what it means that the present state breaks it.
  void forEachTable(const Statement& loop, const std::function<void(Obligation)>& callback) {
    for (size_t position = 0; position < tables_.size(); ++position) {
      const Table& table = tables_[position];
      if (table.loop != &loop) continue;
      std::vector<Term> values;
      std::vector<size_t> columns;
      for (const Term feature : table.features) {
        columns.push_back(values.size());
        values.push_back(valueOf(feature));
      }
      std::vector<const Row*> rows;
      rows.reserve(table.rows.size());
      for (const Row& row : table.rows) rows.push_back(&row);
      callback({&loop, terms_.no(oneOf(terms_, finite_, values, rows, columns)), position, values});
    }
  }

  void loop(const Statement& statement, const Loop& loop) {
    const auto demand = [&](Obligation invariant) { oblige(std::move(invariant)); };
    if (loop.range && !terms_.constant(loop.range->step))
      assume(terms_.less(kZero, valueOf(loop.range->step)));
    forEachTable(statement, demand);
    for (const Term variable : variablesChangedBy(statement)) loosen(variable, statement);
    forEachTable(statement,
                 [&](const Obligation& invariant) { assume(terms_.no(invariant.broken)); });
    walk(loop.head);

    const Term runs = valueOf(loop.condition);
    State exit = state_;
    assume(runs);
    walk(loop.body);
    forEachTable(statement, demand);
    replace(std::move(exit));
    assume(terms_.no(runs));
  }

  Terms& terms_;
  FiniteValues finite_;
  const std::vector<Table>& tables_;
  std::map<Term, Term> loose_;
  State state_;
  std::unordered_map<Term, Term> known_;  // The values of terms in that state.
  std::vector<Obligation> obligations_;
};

}  // namespace

std::vector<Obligation> obligationsOf(Model& model, const Ledger& ledger,
                                      const std::vector<Range>& loose,
                                      const std::vector<Table>& tables) {
  Walker walker(model, loose, tables);
  walker.walk(ledger.body);
  return walker.take();
}

}  // namespace tilefuzz::prover
