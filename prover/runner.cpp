#include "prover/runner.h"

#include <algorithm>

namespace tilefuzz::prover {

Runner::Ending Runner::run(const Block& body, const Trial& trial, int64_t mostTrips) {
  std::ranges::fill(cells_, Cell());
  for (size_t position = 0; position < trial.inputs.size(); ++position)
    set(model_.inputs[position].variable, trial.inputs[position]);
  for (const auto& [term, value] : trial.pinned)
    cells_[static_cast<size_t>(term)] = {value, UINT64_MAX};
  // Small seeds give small first numbers.
  random_.seed((trial.seed + 1) * 0x9e3779b1);
  memory_ = trial.memory;
  tripsAllowed_ = mostTrips;
  ending_.reset();
  execute(body);
  return ending_.value_or(Ending::Finished);
}

void Runner::end(Ending ending) {
  if (!ending_ || ending == Ending::Impossible) ending_ = ending;
}

void Runner::set(Term variable, Integer value, bool isGuess) {
  cells_[static_cast<size_t>(variable)] = {value, 0, isGuess};
  ++epoch_;
}

Integer Runner::tripsLeft(const Range& range) {
  const Integer step = valueOf(range.step);
  const Integer distance = valueOf(range.to) - valueOf(range.counter);
  if (step == 0) return 0;
  return std::max<Integer>(0, (distance + step - (step > 0 ? 1 : -1)) / step);
}

const Runner::Cell& Runner::evaluate(Term term) {
  Cell& cell = cells_[static_cast<size_t>(term)];
  const Terms::Node& node = model_.terms[term];
  if (node.op == Operator::Variable || cell.epoch >= epoch_) return cell;
  cell = {node.value, epoch_};
  const auto take = [&](Term operand) {
    const Cell& part = evaluate(operand);
    cell.isGuess = cell.isGuess || part.isGuess;
    return part.value;
  };
  if (node.op == Operator::Choice) {
    cell.value = take(node.operands[take(node.operands[0]) != 0 ? 1 : 2]);
  } else if (node.op == Operator::And) {
    cell.value = std::ranges::all_of(node.operands, [&](Term part) { return take(part) != 0; });
  } else if (node.op == Operator::Or) {
    cell.value = std::ranges::any_of(node.operands, [&](Term part) { return take(part) != 0; });
  } else if (node.op != Operator::Constant) {
    std::array<Integer, 3> values{};
    std::ranges::transform(node.operands, values.begin(), take);
    const std::optional<Integer> value = compute(node.op, values);
    if (!value) end(Ending::Impossible);
    cell.value = value.value_or(0);
  }
  return cell;
}

void Runner::execute(const Block& block) {
  for (const Statement& statement : block) {
    if (ending_) return;
    std::visit(Cases{[&](const Assign& action) { assign(action); },
                     [&](const Choose& action) { choose(action); },
                     [&](const Assume& assume) {
                       if (valueOf(assume.condition) == 0) end(Ending::Impossible);
                     },
                     [&](const Branch& branch) {
                       const Cell taken = evaluate(branch.condition);
                       under(statement, taken.isGuess,
                             taken.value != 0 ? branch.then : branch.otherwise);
                     },
                     [&](const Loop& loop) { repeat(statement, loop); },
                     [&](const auto&) { perform(statement); }},
               statement.action);
  }
}

void Runner::assign(const Assign& assign) {
  assigned_.clear();
  for (const auto& [variable, value] : assign.values) assigned_.push_back(evaluate(value));
  for (size_t position = 0; position < assigned_.size(); ++position)
    set(assign.values[position].first, assigned_[position].value, assigned_[position].isGuess);
}

void Runner::choose(const Choose& choose) {
  // Memory that holds one value throughout is possible whichever loads share an address.
  if (!variesLoads() && choose.loadedUpTo && memory_ >= -1 && memory_ <= *choose.loadedUpTo)
    return set(choose.variable, memory_);
  constexpr std::array kGuesses = {0, 0, 0, 0, 1, 1, 2, 3, 4, 6, 9, -1};
  const int guess = kGuesses[random_() % kGuesses.size()];
  set(choose.variable, model_.terms[choose.variable].isBool ? guess > 0 : guess, true);
}

void Runner::under(const Statement& control, bool isGuess, const Block& block) {
  if (!isGuess) return execute(block);
  beforeGuess(control);
  ++guessedControls_;
  execute(block);
  --guessedControls_;
  for (const Term variable : variablesChangedBy(control)) set(variable, valueOf(variable), true);
}

void Runner::repeat(const Statement& statement, const Loop& loop) {
  if (loop.range && !model_.terms.constant(loop.range->step) && valueOf(loop.range->step) <= 0)
    return end(Ending::Impossible);
  bool guessed = false;
  for (int64_t trip = 0; !ending_; ++trip) {
    atHead(statement, trip);
    under(statement, guessed, loop.head);
    const Cell runs = evaluate(loop.condition);
    guessed = guessed || runs.isGuess;
    if (runs.value == 0) {
      under(statement, guessed, {});
      break;
    }
    if (--tripsAllowed_ < 0) stop();
    under(statement, guessed, loop.body);
  }
  afterLoop();
}

}  // namespace tilefuzz::prover
