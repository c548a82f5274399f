#include "generator/facts.h"

#include <algorithm>
#include <cmath>

#include "ir/indexing.h"
#include "ir/rewrite.h"

namespace tilefuzz::generator {
namespace {

using ir::Rule;
using Kind = ir::Initializer::Kind;

constexpr double kEndless = HUGE_VAL;
// Of all loops in one statement together, so that a given program of any size is quick.
constexpr int64_t kMaxTripsFollowed = 400;
constexpr int64_t kMaxEnlargedCells = int64_t{1} << 15;

Range rangeOfNumber(const ir::Number& number) { return Range::point(toDouble(number)); }

std::optional<Range> initialRange(const ir::Initializer& first, ElementType element,
                                  int64_t cells) {
  switch (first.kind) {
    case Kind::Poison: return std::nullopt;
    case Kind::Zeros: return Range{};
    case Kind::Iota:
      return castRange({0, static_cast<double>(cells - 1)}, ElementType::I64, element);
    case Kind::Random:
      return hull(rangeOfNumber(first.numbers[1]), rangeOfNumber(first.numbers[2]));
    case Kind::File: return Range::whole(element);
    case Kind::Fill:
    case Kind::List: {
      Range range = rangeOfNumber(first.numbers.front());
      for (const ir::Number& number : first.numbers) range = hull(range, rangeOfNumber(number));
      return range;
    }
  }
  std::unreachable();
}

int fieldCount(const Type& type) {
  return type.isRecord() ? static_cast<int>(type.record->fields.size()) : 1;
}

Range below(int64_t count) { return {0, static_cast<double>(count - 1)}; }

bool canBe(const Range& condition, bool value) { return condition.contains(value ? 1 : 0); }

Op combinerOf(Op atomic) {
  switch (atomic) {
    case Op::AtomicAnd: return Op::And;
    case Op::AtomicOr: return Op::Or;
    default: return Op::Xor;
  }
}

}  // namespace

Facts::Facts(const ir::Kernel& kernel)
    : grid_(kernel.grid), threads_(kernel.threads), subblocks_(kernel.subblocks) {
  for (const ir::Parameter& parameter : kernel.parameters) declare(kernel, parameter);
  for (const ir::Node& function : kernel.functions) define(function);
}

void Facts::declare(const ir::Kernel& kernel, const ir::Parameter& parameter) {
  const Variable& variable = parameter.variable;
  const Kind kind = parameter.initializer.kind;
  const Shape extents = ir::geometryOf(kernel, parameter).shape;
  if (const std::optional<Range> range =
          initialRange(parameter.initializer, variable.type().element, ir::cellCount(extents)))
    widen(variable, 0, *range);
  if (parameter.padding) widen(variable, 0, rangeOf(*parameter.padding));
  if (!parameter.isBuffer()) return;
  const bool enlargeable = parameter.extents.empty() && parameter.strides.empty() &&
                           kind != Kind::List && kind != Kind::File && kind != Kind::Iota;
  buffers_[variable] = {extents, parameter.padding.has_value(), enlargeable};
}

void Facts::define(const ir::Node& function) { functions_[function.variable()] = function; }

void Facts::bind(const Variable& variable, const Expr& value) {
  for (int field = 0; field < fieldCount(variable.type()); ++field)
    known_[{variable, field}] = evaluate(value, field);
}

Range Facts::rangeOf(const Expr& value) {
  if (!value.type().isValid()) return {};
  const int before = doubts_;
  tripsLeft_ = running_ ? tripsLeft_ : kMaxTripsFollowed;
  const Range range = evaluate(value);
  doubts_ = before;
  return range;
}

bool Facts::isDefined(const Expr& value) {
  if (!value.type().isValid()) return false;
  doubts_ = 0;
  tripsLeft_ = kMaxTripsFollowed;
  for (int field = 0; field < fieldCount(value.type()); ++field) evaluate(value, field);
  return doubts_ == 0;
}

int Facts::run(const Stmt& statement) {
  doubts_ = 0;
  tripsLeft_ = kMaxTripsFollowed;
  running_ = true;
  execute(statement);
  running_ = false;
  return doubts_;
}

Variable Facts::rootOf(const Variable& variable) const {
  const auto found = roots_.find(variable);
  return found == roots_.end() ? variable : found->second;
}

Range Facts::evaluate(const Expr& value, int field) {
  Range range = compute(value, field);
  for (const auto& [assumed, bounds] : assumptions_) {
    if (assumed != value) continue;
    range.lo = std::clamp(range.lo, bounds.lo, bounds.hi);
    range.hi = std::clamp(range.hi, bounds.lo, bounds.hi);
  }
  return range;
}

Range Facts::compute(const Expr& value, int field) {
  switch (value.op()) {
    case Op::Literal: return rangeOfNumber(value.attributes().number);
    case Op::Ref: return lookUp(value.variable(), field);
    case Op::Thread: return below(threads_);
    case Op::BlockX: return below(grid_.x);
    case Op::BlockY: return below(grid_.y);
    case Op::BlockZ: return below(grid_.z);
    case Op::Subblock: return below(subblocks_);
    case Op::Arange: return below(value.ints()[0]);
    case Op::Transpose:
    case Op::Reshape:
    case Op::ReduceMin:
    case Op::ReduceMax:
    case Op::Cummax:
    case Op::Load: return evaluate(value[0]);
    case Op::Sum:
    case Op::Cumsum:
      return orDoubt(
          sumRange(evaluate(value[0]), value[0].shape()[value.ints()[0]], value.element()),
          value.element());
    case Op::Dot:
      return orDoubt(
          dotRange(evaluate(value[0]), evaluate(value[1]), value[0].shape()[1], value[0].element()),
          value.element());
    case Op::Index: checkIndex(value); return evaluate(value[0]);
    case Op::MaskedLoad:
      checkIndex(value[0], true);
      evaluate(value[1]);
      return hull(lookUp(ir::baseOf(value[0]), 0), evaluate(value[2]));
    case Op::Call: return call(value, field);
    case Op::MakeRecord: return evaluate(value[field]);
    case Op::Field: return evaluate(value[0], static_cast<int>(value.ints()[0]));
    default: return ir::isAtomic(value.op()) ? atomic(value) : computeElementwise(value, field);
  }
}

Range Facts::computeElementwise(const Expr& value, int field) {
  const Range first = evaluate(value[0]);
  const ElementType from = value[0].element();
  const ElementType to = value.element();
  switch (value.info().rule) {
    case Rule::Cast: return orDoubt(castRange(first, from, to), to);
    case Rule::Bitcast: return orDoubt(bitcastRange(first, from, to), to);
    case Rule::Select: return hull(evaluate(value[1]), evaluate(value[2]));
    case Rule::Ternary:
      return hull(evaluateIf(value[0], true, value[1], field),
                  evaluateIf(value[0], false, value[2], field));
    case Rule::Logical: {
      const Range second = evaluateIf(value[0], value.is(Op::LogicalAnd), value[1], 0);
      return orDoubt(binaryRange(value.op(), first, second, from), to);
    }
    default:
      return orDoubt(value.size() == 1 ? unaryRange(value.op(), first, from)
                                       : binaryRange(value.op(), first, evaluate(value[1]), from),
                     to);
  }
}

Range Facts::evaluateIf(const Expr& condition, bool holds, const Expr& value, int field) {
  const size_t mark = assume(condition, holds);
  const Range range = evaluate(value, field);
  retract(mark);
  return range;
}

Range Facts::call(const Expr& value, int field) {
  const ir::Node& function = functions_.at(value.variable());
  // An argument may call the same function, so those that it binds on the way are bound again.
  std::vector<std::pair<std::pair<Variable, int>, Range>> arguments;
  for (size_t i = 0; i < value.size(); ++i)
    for (int each = 0; each < fieldCount(value[i].type()); ++each)
      arguments.push_back({{function.variable().arguments()[i], each}, evaluate(value[i], each)});
  for (const auto& [argument, range] : arguments) known_[argument] = range;
  execute(function[0]);
  return evaluate(function[1], field);
}

// As if every thread or element of the launch went for one cell.
Range Facts::atomic(const Expr& value) {
  const Type& place = value[0].type();
  const Range old = evaluate(value[0]);
  if (value.is(Op::AtomicCas)) evaluate(value[1]);
  const Range operand = evaluate(value.operands().back());
  Range after = hull(old, operand);
  if (value.is(Op::AtomicAdd)) {
    const int64_t inBlock = place.rank() == 0 ? threads_ : ir::cellCount(place.shape);
    const Range added =
        totals(operand, inBlock * (place.isGlobal() ? grid_.count() * subblocks_ : 1));
    after = hull(old, {old.lo + added.lo, old.hi + added.hi, after.grain});
    if (isInteger(place.element) && !fits(after, place.element))
      after = Range::whole(place.element);
  } else if (value.is(Op::AtomicAnd) || value.is(Op::AtomicOr) || value.is(Op::AtomicXor)) {
    after = hull(old, *binaryRange(combinerOf(value.op()), after, after, place.element));
  }
  if (running_) widen(ir::baseOf(value[0]), 0, after);
  return after;
}

Range Facts::lookUp(const Variable& variable, int field) {
  const auto found = known_.find({rootOf(variable), field});
  return found == known_.end() ? orDoubt(std::nullopt, variable.type().element) : found->second;
}

Range Facts::orDoubt(const std::optional<Range>& range, ElementType element) {
  doubts_ += range ? 0 : 1;
  return range ? *range : Range::whole(element);
}

void Facts::checkIndex(const Expr& place, bool masked) {
  if (!place.is(Op::Index)) return;
  const Expr& base = place[0];
  const auto buffer = buffers_.find(base.is(Op::Ref) ? base.variable() : Variable());
  const bool isBuffer = buffer != buffers_.end();
  const bool unchecked = masked || (isBuffer && buffer->second.padded);
  const Shape& extents = isBuffer ? buffer->second.extents : base.shape();
  size_t axis = 0;
  for (size_t i = 1; i < place.size(); ++i) {
    const Expr& part = place[i];
    if (part.is(Op::NewAxis)) continue;
    if (!part.is(Op::All)) {
      const Range first = evaluate(part.is(Op::Slice) ? part[0] : part);
      const double last = first.hi + (part.is(Op::Slice) ? part.ints()[0] - 1 : 0);
      if (!unchecked && first.lo < 0) ++doubts_;
      if (!unchecked && last >= extents[axis]) overrun(base, axis, last);
    }
    ++axis;
  }
}

void Facts::overrun(const Expr& base, size_t axis, double last) {
  const auto buffer = buffers_.find(base.is(Op::Ref) ? base.variable() : Variable());
  if (running_ && buffer != buffers_.end() && buffer->second.enlargeable &&
      last < kMaxEnlargedCells) {
    Shape& demand = demands_.try_emplace(base.variable(), buffer->second.extents).first->second;
    Shape larger = demand;
    larger[axis] = std::max(larger[axis], static_cast<int64_t>(last) + 1);
    if (ir::cellCount(larger) <= kMaxEnlargedCells) {
      demand = larger;
      return;
    }
  }
  ++doubts_;
}

void Facts::execute(const Stmt& statement) {
  switch (statement.op()) {
    case Op::Block:
      for (const Stmt& each : statement.operands()) execute(each);
      return;
    case Op::Let:
    case Op::Var: return bind(statement.variable(), statement[0]);
    case Op::Shared: known_.erase({statement.variable(), 0}); return;
    case Op::View:
      roots_[statement.variable()] = rootOf(ir::baseOf(statement[0]));
      return checkIndex(statement[0]);
    case Op::Assign:
    case Op::Update:
    case Op::MaskedStore: return store(statement);
    case Op::Eval: evaluate(statement[0]); return;
    case Op::If: {
      const Range condition = evaluate(statement[0]);
      if (canBe(condition, true)) executeIf(statement[0], true, statement[1]);
      if (canBe(condition, false)) executeIf(statement[0], false, statement[2]);
      return;
    }
    case Op::For:
    case Op::While: return executeLoop(statement);
    default: return;
  }
}

void Facts::executeIf(const Expr& condition, bool holds, const Stmt& body) {
  const size_t mark = assume(condition, holds);
  execute(body);
  retract(mark);
}

void Facts::executeLoop(const Stmt& loop) {
  const int64_t trips = loop.is(Op::For) ? enter(loop) : kMaxWhileTrips;
  for (int64_t trip = 0; trip < trips; ++trip) {
    const int64_t before = widenings_;
    if (loop.is(Op::For))
      execute(loop[3]);
    else if (canBe(evaluate(loop[0]), true))
      executeIf(loop[0], true, loop[1]);
    if (widenings_ == before || --tripsLeft_ <= 0) return;
  }
}

int64_t Facts::enter(const Stmt& loop) {
  const Range from = evaluate(loop[0]);
  const Range to = evaluate(loop[1]);
  const Range step = evaluate(loop[2]);
  const bool rises = step.hi > 0;
  const double first = rises ? from.lo : from.hi;
  const double span = std::max(rises ? to.hi - first : first - to.lo, 0.0);
  const double stride = std::max(rises ? step.lo : -step.hi, 1.0);
  const double trips = std::ceil(span / stride);
  const double travel =
      std::max(from.isPoint() && step.isPoint() ? (trips - 1) * stride : span - 1, 0.0);
  const Range counter = rises ? Range{first, first + travel} : Range{first - travel, first};
  known_[{loop.variable(), 0}] = counter;
  if (!fits({counter.lo + step.lo, counter.hi + step.hi}, loop[0].element())) ++doubts_;
  if (step.lo < 1 && !loop[2].is(Op::Literal)) ++doubts_;
  return static_cast<int64_t>(std::min(trips, 0x1p31));
}

void Facts::store(const Stmt& statement) {
  const Expr& target = statement[0];
  const Variable& base = ir::baseOf(target);
  const bool masked = statement.is(Op::MaskedStore);
  checkIndex(target, masked);
  if (masked) evaluate(statement[2]);
  const int first = target.is(Op::Field) ? static_cast<int>(target.ints()[0]) : 0;
  for (int field = 0; field < fieldCount(target.type()); ++field) {
    Range range = evaluate(statement[1], field);
    if (statement.is(Op::Update))
      range = orDoubt(
          binaryRange(statement.attributes().combiner, evaluate(target), range, target.element()),
          target.element());
    widen(base, first + field, range);
  }
}

void Facts::widen(const Variable& variable, int field, const Range& range) {
  const auto [known, isNew] = known_.try_emplace({rootOf(variable), field}, range);
  if (isNew || !known->second.contains(range)) ++widenings_;
  known->second = hull(known->second, range);
  for (auto& [assumed, bounds] : assumptions_)
    if (ir::uses(assumed, variable)) bounds = {-kEndless, kEndless};
}

size_t Facts::assume(const Expr& condition, bool holds) {
  const size_t mark = assumptions_.size();
  const Op op = condition.op();
  if (op == Op::Not) return assume(condition[0], !holds);
  if (op == (holds ? Op::LogicalAnd : Op::LogicalOr)) {
    for (const Expr& part : condition.operands()) std::ignore = assume(part, holds);
  } else if (condition.info().rule == Rule::Order && isInteger(condition[0].element()) &&
             !hasAny(condition.effects(), ir::Effects::Write)) {
    const bool rises = (op == Op::Lt || op == Op::Le) == holds;
    const bool strict = (op == Op::Lt || op == Op::Gt) == holds;
    bound(condition[rises ? 0 : 1], condition[rises ? 1 : 0], strict ? 1 : 0);
  }
  return mark;
}

// Assumes that low + gap <= high.
void Facts::bound(const Expr& low, const Expr& high, double gap) {
  const double most = rangeOf(high).hi - gap;
  const double least = rangeOf(low).lo + gap;
  // A condition that cannot hold says nothing useful.
  if (most + gap < least) return;
  if (!low.is(Op::Literal)) assumptions_.push_back({low, {-kEndless, most}});
  if (!high.is(Op::Literal)) assumptions_.push_back({high, {least, kEndless}});
}

}  // namespace tilefuzz::generator
