// How the machine runs statements.
#include <algorithm>

#include "ir/indexing.h"
#include "oracle/machine.h"

namespace tilefuzz::oracle {
namespace {

using ir::Op;

bool isUnorderedStore(const ir::Stmt& statement) {
  const auto writes = [](const ir::Node& node) {
    return hasAny(node.effects(), ir::Effects::Write);
  };
  return (statement.is(Op::Assign) || statement.is(Op::MaskedStore)) && !statement.holdsTile() &&
         statement[0].type().unordered && std::ranges::none_of(statement.operands(), writes);
}

}  // namespace

void Machine::execute(const ir::Stmt& statement) {
  if (statement.is(Op::Block)) {
    for (const ir::Stmt& inner : statement.operands()) execute(inner);
    return;
  }
  if (dependences_) dependences_->enter(statement);
  begin(statement);
  dispatch(statement);
  if (dependences_) dependences_->leave();
}

// The statements of a function are part of the one that calls it.
void Machine::begin(const ir::Stmt& statement) {
  node_ = &statement;
  if (callDepth_ == 0) {
    statement_ = &statement;
    if (underUniformConditions_) timeline_.orderShared();
    elementCount_ = statement.holdsTile() ? ir::cellCount(statement[0].shape()) : 0;
    elements_ = timeline_.newElements(elementCount_);
  }
  steps_.take(Steps::kPerNode);
}

void Machine::dispatch(const ir::Stmt& statement) {
  switch (statement.op()) {
    case Op::Let: return declare(statement.variable(), evaluate(statement[0]));
    case Op::Var: {
      const ir::Shape& shape = statement.variable().type().shape;
      Value value = evaluate(statement[0]);
      if (!shape.empty())
        value = spread(std::move(value), statement[0].shape(), shape, ir::cellCount(shape));
      steps_.take(std::ssize(value.words));
      return declare(statement.variable(), std::move(value));
    }
    case Op::Shared: {
      const ir::Shape& shape = statement.variable().type().shape;
      allocate(statement.variable(), {shape, denseStrides(shape)},
               Value::of({}, ir::cellCount(shape)));
      return declare(statement.variable(), {});
    }
    case Op::View: return declareView(statement);
    case Op::Assign:
    case Op::Update:
    case Op::MaskedStore: return assign(statement);
    case Op::Eval: std::ignore = evaluate(statement[0]); return;
    case Op::If: return branch(statement);
    case Op::For: return countedLoop(statement);
    case Op::While: return conditionalLoop(statement);
    case Op::Barrier: return timeline_.orderAll();
    default: std::ignore = compute(statement);
  }
}

void Machine::declareView(const ir::Stmt& statement) {
  const ir::Expr& place = statement[0];
  const Region& parent = lookUp(ir::baseOf(place)).region;
  Region view = {.name = statement.variable().name(),
                 .shape = place.shape(),
                 .storage = parent.storage,
                 .parent = &parent};
  for (size_t axis = 0; axis < parent.shape.size(); ++axis) {
    if (place.is(Op::Ref) || place[axis + 1].is(Op::All)) {
      view.windows.push_back({Value::of({}), true});
      continue;
    }
    const ir::Expr& part = place[axis + 1];
    const bool isSlice = part.is(Op::Slice);
    view.windows.push_back({forWholeBlock({positionsOf(isSlice ? part[0] : part)}), isSlice});
  }
  bindings_[statement.variable().id()].region = std::move(view);
  declare(statement.variable(), {});
}

void Machine::assign(const ir::Stmt& statement) {
  if (statement[0].type().isPlace()) return store(statement);
  statement[0].is(Op::Index) ? assignElements(statement) : assignVariable(statement);
}

Value Machine::assignedValue(const ir::Stmt& statement, const std::function<Value()>& old) {
  const ir::Shape& shape = statement[0].shape();
  if (statement.is(Op::Update)) {
    node_ = &statement;
    Value left = old();
    return binary(statement, statement.attributes().combiner, std::move(left),
                  evaluate(statement[1]));
  }
  Value value = evaluate(statement[1]);
  node_ = &statement;
  if (shape.empty()) return value;
  steps_.take(ir::cellCount(shape));
  return spread(std::move(value), statement[1].shape(), shape, ir::cellCount(shape));
}

void Machine::assignElements(const ir::Stmt& statement) {
  const ir::Variable& variable = ir::baseOf(statement[0]);
  Region region;
  const Places places = locateInTile(region, statement[0]);
  const Value values =
      assignedValue(statement, [&] { return pick(lookUp(variable).value, places.cells); });
  Value& tile = bindings_.at(variable.id()).value;
  steps_.take(std::ssize(tile.words) / 8);
  std::vector<bool> assigned(tile.size());
  forEachLane(places.cells.size(), [&](size_t lane) {
    const int64_t cell = places.cells[lane];
    Lane value = values[values.size() == 1 ? 0 : lane];
    if (assigned[cell]) {
      if (statement.is(Op::Update) || !interchangeable(tile[cell], value, statement[0].element()))
        fail(kind::kTileRace, "two elements of a scatter change {}{}", variable.name(),
             showIndex(coordinatesOf(cell, region.shape, region.strides)));
      // Either may stay, so keep the one of which less is known.
      if (value.note.isBlank()) value.note = tile.note(cell);
      value.note.signUnknown |= tile.note(cell).signUnknown || value.word != tile.words[cell];
    }
    assigned[cell] = true;
    tile.set(cell, value);
  });
  if (dependences_) dependences_->write(variable, false);
}

void Machine::assignVariable(const ir::Stmt& statement) {
  const ir::Expr& target = statement[0];
  const ir::Variable& variable = ir::baseOf(target);
  Value value = assignedValue(statement, [&] { return evaluate(target); });
  Value& whole = bindings_.at(variable.id()).value;
  Value& changed = target.is(Op::Field) ? whole.fields[target.ints()[0]] : whole;
  if (allActive())
    changed = std::move(value);
  else
    scatter(changed, kernel_.threads, active_, value);
  if (dependences_) dependences_->write(variable, allActive() && target.is(Op::Ref));
}

bool Machine::enterControl(const ir::Stmt& control) {
  if (!underUniformConditions_ || callDepth_ > 0) return underUniformConditions_;
  timeline_.orderShared();
  return std::exchange(underUniformConditions_, uniformity_.hasUniformCondition(control));
}

void Machine::branch(const ir::Stmt& statement) {
  const Value condition = evaluate(statement[0]);
  node_ = &statement;
  const bool wasUniform = enterControl(statement);
  const Split sides = split(condition);
  if (condition.dependsOnOrder()) {
    branchOnCapacity(statement, condition);
  } else {
    if (!sides.taken.empty())
      inLanes(sides.taken, condition.size(), [&] { execute(statement[1]); });
    if (!sides.skipped.empty())
      inLanes(sides.skipped, condition.size(), [&] { execute(statement[2]); });
  }
  underUniformConditions_ = wasUniform;
}

// Any thread may hold a ticket below the capacity, so all of them run the stores.
void Machine::branchOnCapacity(const ir::Stmt& statement, const Value& condition) {
  const bool onlyStores =
      statement[2].size() == 0 && std::ranges::all_of(statement[1].operands(), isUnorderedStore);
  forEachLane(condition.size(), [&](size_t lane) {
    const Note& note = condition.note(lane);
    if (note.order != Order::Capacity) requireFixed(note, "decide a branch");
    if (!onlyStores)
      requireFixed(note, "decide a branch that has an 'else', or holds more than stores by ticket");
  });
  const Indices lanes = split(condition).taken;
  if (lanes.empty()) return;
  guard_ = pick(condition, lanes);
  inLanes(lanes, condition.size(), [&] { execute(statement[1]); });
  guard_ = {};
}

void Machine::countedLoop(const ir::Stmt& loop) {
  const ElementType type = loop[0].element();
  Value counter = evaluate(loop[0]);
  Value end = evaluate(loop[1]);
  Value step = evaluate(loop[2]);
  node_ = &loop;
  const size_t lanes = std::max({counter.size(), end.size(), step.size()});
  for (Value* bound : {&counter, &end, &step}) {
    requireFixed(*bound, "bound a loop");
    *bound = spread(std::move(*bound), {}, {}, lanes);
  }
  const bool descends = loop[2].integer().value_or(1) < 0;
  forEachLane(lanes, [&](size_t lane) {
    if (const Integer size = integerOf(step.words[lane], type); size <= 0 && !descends)
      fail(kind::kLoopStep, "a run-time step must be positive, but is {}", size);
  });

  const bool wasUniform = enterControl(loop);
  const Indices outer = active_;
  const bool staged = StagedLoop::needsWatching(loop);
  if (staged) stagedLoops_.emplace_back(timeline_);
  while (true) {
    Value goesOn = counter;
    integerBinary(descends ? Op::Gt : Op::Lt, type, goesOn.words, end.words);
    const Split sides = split(goesOn);
    if (sides.taken.empty()) break;
    if (!sides.skipped.empty()) {
      active_ = pick({active_}, sides.taken).words;
      for (Value* bound : {&counter, &end, &step}) *bound = pick(*bound, sides.taken);
    }
    declare(loop.variable(), counter);
    execute(loop[3]);
    if (staged) stagedLoops_.back().nextIteration();
    begin(loop);
    steps_.take(2 * (Steps::kPerNode + std::ssize(counter.words)));
    forEachLane(counter.size(), [&](size_t lane) {
      const Integer next = integerOf(counter.words[lane], type) + integerOf(step.words[lane], type);
      if (next < lowest(type) || next > highest(type))
        fail(kind::kLoopOverflow, "the counter steps to {}, which leaves {}", next, nameOf(type));
      counter.words[lane] = static_cast<Word>(next);
    });
  }
  if (staged) stagedLoops_.pop_back();
  active_ = outer;
  underUniformConditions_ = wasUniform;
}

// Where threads may part, even the first test is ordered with nothing inside the loop.
void Machine::conditionalLoop(const ir::Stmt& loop) {
  const bool wasUniform = enterControl(loop);
  const Indices outer = active_;
  while (true) {
    const Value condition = evaluate(loop[0]);
    node_ = &loop;
    requireFixed(condition, "decide a loop");
    const Split sides = split(condition);
    if (sides.taken.empty()) break;
    if (!sides.skipped.empty()) active_ = pick({active_}, sides.taken).words;
    execute(loop[1]);
    begin(loop);
  }
  active_ = outer;
  underUniformConditions_ = wasUniform;
}

}  // namespace tilefuzz::oracle
