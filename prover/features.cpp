#include "prover/features.h"

#include <algorithm>
#include <map>

namespace tilefuzz::prover {
namespace {

constexpr Integer kLongestPeriod = Integer{1} << 32;

bool meet(const std::set<Term>& a, const std::set<Term>& b) {
  return std::ranges::any_of(a, [&](Term term) { return b.contains(term); });
}

class Chooser {
 public:
  Chooser(Model& model, const Ledger& ledger, Grain grain)
      : model_(model), terms_(model.terms), ledger_(ledger), grain_(grain) {
    std::vector<Term> steering;
    visit(model.body, [&](const Statement& statement) {
      std::visit(Cases{[&](const Assign& assign) {
                         sources_.insert(assign.values.begin(), assign.values.end());
                       },
                       [&](const Require& require) { addOperands(require.condition, steering); },
                       [&](const Access& access) {
                         steering.push_back(access.place.start);
                         if (access.signal) steering.push_back(access.signal->start);
                       },
                       [&](const Signal& signal) {
                         steering.insert(steering.end(), {signal.place.start, signal.parity});
                       },
                       [&](const Branch& branch) { conditions_.push_back(branch.condition); },
                       [&](const Loop& loop) { conditions_.push_back(loop.condition); },
                       [](const auto&) {}},
                 statement.action);
    });
    for (const Term term : steering) findRotation(term, 0);
  }

  std::vector<Table> choose() {
    visit(ledger_.body, [&](const Statement& statement) {
      const auto* loop = statement.as<Loop>();
      if (loop == nullptr) return;
      if (loop->range) ranges_.push_back(*loop->range);
      const std::set<Term> changed = variablesChangedBy(statement);
      std::vector<Term> all = rotationAt(*loop);
      const std::vector<Term> rotation = all;
      const size_t known = tables_.size();
      if (grain_ == Grain::Fine) addComparisons(*loop, all);
      for (const Account& account : ledger_.accounts) {
        std::vector<Term> own = rotation;
        addAccount(account, *loop, grain_ == Grain::Fine ? all : own);
        if (grain_ == Grain::Coarse && !account.variables.empty()) add(statement, own, changed);
      }
      if (tables_.size() == known) add(statement, all, changed);
    });
    return std::move(tables_);
  }

 private:
  void addOperands(Term condition, std::vector<Term>& numbers) const {
    terms_.visit(condition, [&](Term part) {
      if (!terms_[part].isBool) numbers.push_back(part);
      return terms_[part].isBool;
    });
  }

  // Notes the variables that a slot or a phase is computed from, each with the period in which it
  // matters, or with 0 if all of its value does.
  void findRotation(Term term, Integer period) {
    if (period > kLongestPeriod || !followed_.emplace(term, period).second) return;
    const Terms::Node node = terms_[term];
    if (node.op == Operator::Variable) {
      periods_.emplace(term, period);
      for (auto [source, end] = sources_.equal_range(term); source != end; ++source)
        findRotation(source->second, period);
      return;
    }
    if (node.op == Operator::Choice) {
      conditions_.push_back(node.operands[0]);
      if (terms_[node.operands[0]].op == Operator::Variable) findRotation(node.operands[0], 0);
      findRotation(node.operands[1], period);
      return findRotation(node.operands[2], period);
    }
    const Integer last =
        node.operands.empty() ? 0 : terms_.constant(node.operands.back()).value_or(0);
    const bool cycles = node.op == Operator::Rem || node.op == Operator::FloorMod ||
                        (node.op == Operator::BitAnd && (last & (last + 1)) == 0);
    if (cycles && last > 0) {
      if (terms_.variablesOf(term).size() > 1) mixed_.push_back(term);
      period = node.op == Operator::BitAnd ? last + 1 : last;
    } else if ((node.op == Operator::Div || node.op == Operator::FloorDiv) && last > 0) {
      period *= last;
    } else if (node.isBool) {
      return;
    }
    for (const Term operand : node.operands) findRotation(operand, period);
  }

  [[nodiscard]] bool isLive(Term term, const Loop& loop) const {
    return std::ranges::includes(loop.live, terms_.variablesOf(term));
  }

  std::vector<Term> rotationAt(const Loop& loop) {
    std::vector<Term> features;
    for (const auto& [variable, period] : periods_) {
      if (!loop.live.contains(variable)) continue;
      if (period == 0 || terms_[variable].isBool)
        features.push_back(variable);
      else
        features.insert(features.end(),
                        {terms_.make(Operator::FloorMod, {variable, terms_.number(period)}),
                         terms_.less(variable, kZero)});
    }
    for (const Term term : mixed_)
      if (isLive(term, loop)) features.push_back(term);
    return features;
  }

  // The variables of the terms, and all that those are computed from.
  [[nodiscard]] std::set<Term> influencesOn(std::vector<Term> terms) const {
    std::set<Term> found;
    while (!terms.empty()) {
      const std::set<Term> variables = terms_.variablesOf(terms.back());
      terms.pop_back();
      for (const Term variable : variables)
        if (found.insert(variable).second)
          for (auto [source, end] = sources_.equal_range(variable); source != end; ++source)
            terms.push_back(source->second);
    }
    return found;
  }

  void addComparisons(const Loop& loop, std::vector<Term>& features) {
    for (const Term condition : conditions_)
      terms_.visit(condition, [&](Term part) {
        const Operator op = terms_[part].op;
        if ((op == Operator::Less || op == Operator::Equal) && isLive(part, loop))
          features.push_back(part);
        return terms_[part].isBool;
      });
    if (!loop.range) return;
    const Range gone{loop.range->from, kZero, loop.range->counter, loop.range->step};
    features.push_back(terms_.equal(loop.range->from, loop.range->counter));
    for (int64_t trips = 0; trips < horizonOf(model_); ++trips)
      features.push_back(runsAhead(terms_, gone, trips));
  }

  void addAccount(const Account& account, const Loop& loop, std::vector<Term>& features) {
    const std::set<Term> influences = influencesOn(account.conditions);
    const auto decides = [&](Term variable) {
      return loop.live.contains(variable) &&
             (grain_ == Grain::Fine || influences.contains(variable));
    };
    for (const Range& range : ranges_) {
      // With fixed bounds, runs show only the states that those allow.
      const bool fixed = terms_.constant(range.from) && terms_.constant(range.to);
      if (decides(range.counter) || (fixed && loop.live.contains(range.counter)))
        for (int64_t trips = 0; trips <= horizonOf(model_); ++trips)
          features.push_back(runsAhead(terms_, range, trips));
    }
    for (const Term variable : loop.live)
      if (terms_[variable].isBool && decides(variable)) features.push_back(variable);
    for (const auto& [token, queue] : model_.tokens) {
      if (queue != account.queue || !loop.live.contains(token)) continue;
      const Term groups = model_.groups[std::to_underlying(queue)];
      const Term age = terms_.min(terms_.sub(groups, token), terms_.number(account.depth + 1));
      features.push_back(terms_.choice(terms_.equal(token, kZero), terms_.number(-2), age));
    }
    if (account.queue)
      features.push_back(terms_.less(model_.groups[std::to_underlying(*account.queue)], kZero));
    features.insert(features.end(), account.variables.begin(), account.variables.end());
  }

  // What the loop does not change needs no invariant.
  void add(const Statement& loop, const std::vector<Term>& features,
           const std::set<Term>& changed) {
    Table table{&loop};
    std::set<Term> seen;
    std::set<Term> variables;
    for (const Term feature : features) {
      if (seen.insert(feature).second) table.features.push_back(feature);
      terms_.addVariables(feature, variables);
    }
    if (meet(variables, changed)) tables_.push_back(std::move(table));
  }

  const Model& model_;
  Terms& terms_;
  const Ledger& ledger_;
  Grain grain_;
  std::multimap<Term, Term> sources_;
  std::vector<Term> conditions_;
  std::set<std::pair<Term, Integer>> followed_;
  std::set<std::pair<Term, Integer>> periods_;
  std::vector<Term> mixed_;  // Remainders of what has several variables.
  std::vector<Range> ranges_;
  std::vector<Table> tables_;
};

}  // namespace

int64_t horizonOf(const Model& model) { return mostSlots(model) + 1; }

std::vector<Range> looseRangesOf(const Model& model) {
  const Terms& terms = model.terms;
  std::set<Term> inputs;
  for (const Input& input : model.inputs) inputs.insert(input.variable);
  std::vector<Range> ranges;
  visit(model.body, [&](const Statement& statement) {
    const auto* loop = statement.as<Loop>();
    if (loop == nullptr || !loop->range) return;
    const Range& range = *loop->range;
    if (terms.constant(range.from) && terms.constant(range.step) &&
        !terms[range.to].operands.empty() &&
        std::ranges::includes(inputs, terms.variablesOf(range.to)))
      ranges.push_back(range);
  });
  return ranges;
}

std::vector<Table> tablesFor(Model& model, const Ledger& ledger, Grain grain) {
  return Chooser(model, ledger, grain).choose();
}

}  // namespace tilefuzz::prover
