// How the machine indexes, loads, stores and runs atomics.
#include <algorithm>
#include <numeric>

#include "ir/indexing.h"
#include "oracle/machine.h"

namespace tilefuzz::oracle {
namespace {

using ir::Op;

// Positions in a row, one for each element along an axis of the result.
Coordinate consecutive(int64_t first, const ir::Shape& result, size_t axis) {
  Coordinate coordinate = {Indices(result[axis]), ir::Shape(result.size() - axis, 1)};
  std::iota(coordinate.positions.begin(), coordinate.positions.end(), first);
  coordinate.shape.front() = result[axis];
  return coordinate;
}

void requireStorable(const Note& note, const ir::Type& buffer) {
  if (note.order != Order::Listed)
    requireFixed(note, "be stored");
  else if (!buffer.isGlobal() || !buffer.unordered)
    requireFixed(note, "be stored anywhere but in an unordered output");
}

}  // namespace

Places Machine::locate(const ir::Expr& place, bool allowTickets) {
  return locateIn(lookUp(ir::baseOf(place)).region, place, allowTickets);
}

Places Machine::locateInTile(Region& region, const ir::Expr& index) {
  const ir::Expr& tile = index[0];
  region = {.name = tile.is(Op::Ref) ? std::string_view(tile.variable().name()) : "tile",
            .shape = tile.shape(),
            .strides = denseStrides(tile.shape())};
  Places places = locateIn(region, index, false);
  node_ = &index;
  places.requireInBounds(false);
  return places;
}

Indices Machine::positionsOf(const ir::Expr& integer) {
  Value value = evaluate(integer);
  node_ = &integer;
  requireFixed(value, "be an index, but for the last of a store to an unordered buffer");
  return toPositions(std::move(value.words), integer.element());
}

void Machine::evaluateIndex(const ir::Expr& index, bool allowTickets, Places& places) {
  const size_t rank = places.shape.size();
  for (const auto& [part, resultAxis] : indexingOf(index).axes) {
    if (part.is(Op::All) || part.is(Op::Slice)) {
      const int64_t first = part.is(Op::All) ? 0 : positionsOf(part[0]).front();
      places.coordinates.push_back(consecutive(first, places.shape, resultAxis));
      continue;
    }
    Coordinate& coordinate = places.coordinates.emplace_back(Indices(), part.shape());
    if (resultAxis >= 0) coordinate.shape.resize(rank - resultAxis, 1);
    if (allowTickets && places.coordinates.size() == places.region->shape.size()) {
      places.tickets = evaluate(part);
      coordinate.positions = toPositions(places.tickets.words, part.element());
    } else {
      coordinate.positions = positionsOf(part);
    }
  }
}

Places Machine::locateIn(const Region& region, const ir::Expr& place, bool allowTickets) {
  Places places = {.region = &region, .shape = place.shape(), .threads = &active_};
  places.coordinates.reserve(region.shape.size());
  if (place.is(Op::Index)) {
    evaluateIndex(place, allowTickets, places);
  } else {
    for (size_t axis = 0; axis < places.shape.size(); ++axis)
      places.coordinates.push_back(consecutive(0, places.shape, axis));
  }

  // All threads reading one input is no race, so one lane can stand for them.
  const bool perThread =
      elementCount_ == 0 && region.storage != nullptr && !region.storage->isReadOnly();
  places.findCells(perThread ? active_.size() : ir::cellCount(places.shape));
  places.tickets = places.tickets.dependsOnOrder()
                       ? spread(std::move(places.tickets), places.coordinates.back().shape,
                                places.shape, places.cells.size())
                       : Value();
  return places;
}

const ir::Indexing& Machine::indexingOf(const ir::Expr& index) {
  const auto [found, isNew] = indexings_.try_emplace(index.identity());
  if (isNew) found->second = ir::analyseIndex(index.operands()).value();
  return found->second;
}

Value Machine::evaluateFor(const Places& places, const ir::Expr& expr) {
  Value value = evaluate(expr);
  const size_t lanes = std::max(value.size(), places.cells.size());
  return spread(std::move(value), expr.shape(), places.shape, lanes);
}

// An element reads and writes in order, so its lanes share an actor throughout the statement. A
// lane that is broadcast, reduced or moved serves other elements, and is ordered with none.
Access Machine::beginAccess(const Storage& storage, Op op, size_t lanes) {
  steps_.take(Steps::kPerAccess + static_cast<int64_t>(lanes) * Steps::kPerCell);
  if (storage.isReadOnly()) return {};
  Actors actors = {active_.data()};
  if (elementCount_ != 0)
    actors = aligned_ && lanes == elementCount_ ? elements_ : timeline_.newElements(lanes);
  return timeline_.begin(*statement_, op, actors, storage.type().isShared());
}

void Machine::track(const Storage& storage, const Indices& cells, const Access& access) {
  for (StagedLoop& loop : stagedLoops_) loop.check(storage, cells, access);
  if (dependences_) dependences_->access(storage, cells, access.op);
}

Value Machine::load(const ir::Expr& expr) {
  Places places = locate(expr[0]);
  Value other = Value::of({});
  if (expr.is(Op::MaskedLoad)) {
    Value mask = evaluateFor(places, expr[1]);
    other = evaluateFor(places, expr[2]);
    node_ = &expr;
    requireFixed(mask, "mask a load");
    const size_t lanes = std::max(mask.size(), other.size());
    if (lanes > places.cells.size()) places.findCells(lanes);
    places.applyMask(spread(std::move(mask), {}, {}, lanes));
  }
  node_ = &expr;
  return loadFrom(places, std::move(other));
}

Value Machine::loadFrom(const Places& places, Value other) {
  Storage& storage = *places.region->storage;
  const size_t lanes = places.cells.size();
  places.requireInBounds(true);
  Value result = spread(std::move(other), {}, {}, lanes);
  if (const std::optional<Lane>& padding = places.region->root().padding)
    for (size_t lane = 0; lane < lanes; ++lane)
      if (places.isPadding(lane)) result.set(lane, *padding);
  const Access access = beginAccess(storage, Op::Load, lanes);
  storage.load(places.cells, access, result);
  track(storage, places.cells, access);
  if (storage.type().unordered) unordered_.noteLoad(places, result);
  return result;
}

void Machine::store(const ir::Stmt& statement) {
  Places places = locate(statement[0], statement[0].type().unordered && !statement.is(Op::Update));
  const size_t lanes = places.cells.size();
  const Value values = spread(
      assignedValue(statement, [&] { return loadFrom(places, Value::of({})); }), {}, {}, lanes);
  Value guard = spread(guard_, {}, {}, lanes);
  if (statement.is(Op::MaskedStore)) {
    Value mask = evaluateFor(places, statement[2]);
    node_ = &statement;
    if (guard.size() != 0)
      forEachLane(lanes, [&](size_t lane) { mask.set(lane, both(guard[lane], mask[lane])); });
    guard = std::move(mask);
    places.applyMask(guard);
  }
  storeTo(places, values, guard);
}

void Machine::storeTo(Places& places, const Value& values, const Value& guard) {
  Storage& storage = *places.region->storage;
  const Access access = beginAccess(storage, Op::Assign, places.cells.size());
  if (!guard.notes.empty() || !places.tickets.notes.empty() || !values.notes.empty())
    forEachLane(places.cells.size(), [&](size_t lane) {
      const bool byTicket = places.tickets.note(lane).order == Order::Ticket;
      if (!byTicket || guard.note(lane).order != Order::Capacity)
        requireFixed(guard.note(lane), "guard a store that is not by that ticket");
      if (places.cells[lane] == Places::kMaskedOff) return;
      if (!byTicket) requireFixed(places.tickets.note(lane), "be an index");
      requireStorable(values.note(lane), storage.type());
    });

  if (places.tickets.size() != 0) {
    const ElementType indexType = indexingOf((*statement_)[0]).axes.back().part.element();
    const auto claim = [&](const Indices& cells, const Value& marks) {
      steps_.take(std::ssize(cells) * Steps::kPerNote);
      Access anyone = access;
      anyone.actors = timeline_.newElements(cells.size());
      storage.store(cells, anyone, marks);
      track(storage, cells, anyone);
    };
    unordered_.storeByTicket(places, indexType, values, guard, access, claim);
  }
  places.requireInBounds(true);
  storage.store(places.cells, access, values);
  track(storage, places.cells, access);
}

Value Machine::atomic(const ir::Expr& expr) {
  const Places places = locate(expr[0]);
  std::vector<Value> operands;
  for (size_t i = 1; i < expr.size(); ++i) operands.push_back(evaluateFor(places, expr[i]));
  node_ = &expr;
  for (const Value& operand : operands) requireFixed(operand, "be an operand of an atomic");
  places.requireInBounds(false);
  Storage& storage = *places.region->storage;
  steps_.take(std::ssize(places.cells) * Steps::kPerNote);
  const Access access = beginAccess(storage, expr.op(), places.cells.size());
  const bool dropped = statement_->is(Op::Eval) && &(*statement_)[0] == &expr;
  Value old = atomics_.apply(storage, places.cells, access, operands, !dropped);
  track(storage, places.cells, access);
  return old;
}

}  // namespace tilefuzz::oracle
