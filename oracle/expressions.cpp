// How the machine evaluates expressions.
#include <algorithm>
#include <numeric>

#include "oracle/casts.h"
#include "oracle/floats.h"
#include "oracle/machine.h"
#include "oracle/tiles.h"

namespace tilefuzz::oracle {
namespace {

using ir::Op;

// A scalar has as many lanes as its widest operand.
size_t laneCount(const ir::Shape& shape, std::initializer_list<size_t> operands) {
  return shape.empty() ? std::max(operands) : ir::cellCount(shape);
}

void requireFixedOperand(const Value& value, Op op) {
  if (!value.dependsOnOrder()) return;
  const std::string_view spelling = ir::infoOf(op).spelling;
  requireFixed(value, op == Op::Cast ? "be cast" : fmt::format("be an operand of '{}'", spelling));
}

}  // namespace

Value Machine::evaluate(const ir::Expr& expr) {
  Value value = compute(expr);
  steps_.take(Steps::kPerNode + std::ssize(value.words) +
              std::ssize(value.notes) * Steps::kPerNote);
  if (options_.observations != nullptr) observe(expr, value);
  return value;
}

Value Machine::evaluateMixed(const ir::Expr& expr) {
  const bool outer = std::exchange(aligned_, false);
  Value value = evaluate(expr);
  aligned_ = outer;
  return value;
}

Value Machine::compute(const ir::Expr& expr) {
  switch (expr.op()) {
    case Op::Literal:
      return Value::of(
          Lane::given(toWord(expr.attributes().number, expr.element()), expr.element()));
    case Op::Ref: {
      const Value& value = lookUp(expr.variable()).value;
      return allActive() ? value : pick(value, active_);
    }
    case Op::Thread: return {active_};
    case Op::BlockX: return {{block_.position.x}};
    case Op::BlockY: return {{block_.position.y}};
    case Op::BlockZ: return {{block_.position.z}};
    case Op::Subblock:
      return {{block_.subblock}};

      // clang-format off
    case Op::Neg: case Op::Not: case Op::BitNot: case Op::Abs: case Op::Sqrt: case Op::Exp2:
    case Op::Cast: case Op::Bitcast:
      return unary(expr);
    case Op::Add: case Op::Sub: case Op::Mul: case Op::Div: case Op::Rem:
    case Op::FloorDiv: case Op::FloorMod: case Op::CeilDiv: case Op::Min: case Op::Max:
    case Op::And: case Op::Or: case Op::Xor: case Op::Shl: case Op::Shr:
    case Op::Eq: case Op::Ne: case Op::Lt: case Op::Le: case Op::Gt: case Op::Ge: {
      Value left = evaluate(expr[0]);
      return binary(expr, expr.op(), std::move(left), evaluate(expr[1]));
    }
    case Op::LogicalAnd: case Op::LogicalOr:
      return logical(expr);
    case Op::Transpose: case Op::Reshape: case Op::Index: case Op::Dot:
    case Op::Sum: case Op::ReduceMin: case Op::ReduceMax: case Op::Cumsum: case Op::Cummax:
      return acrossElements(expr);
    case Op::Load: case Op::MaskedLoad:
      return load(expr);
    case Op::AtomicAdd: case Op::AtomicMin: case Op::AtomicMax: case Op::AtomicAnd:
    case Op::AtomicOr: case Op::AtomicXor: case Op::AtomicExch: case Op::AtomicCas:
      return atomic(expr);
      // clang-format on

    case Op::Ternary: return ternary(expr);
    case Op::Select: return select(expr);
    case Op::Arange: return {stridedOffsets(expr.shape(), {1})};
    case Op::Call: return call(expr);
    case Op::MakeRecord: {
      Value record;
      for (const ir::Expr& field : expr.operands()) record.fields.push_back(evaluate(field));
      return record;
    }
    case Op::Field:
      return std::move(evaluate(expr[0]).fields[expr.ints()[0]]);

      // clang-format off
    // These have no value: `locate` takes the parts of an index, and `dispatch` the statements.
    case Op::Slice: case Op::All: case Op::NewAxis:
    case Op::Block: case Op::Let: case Op::Var: case Op::Shared: case Op::View: case Op::Assign:
    case Op::Update: case Op::MaskedStore: case Op::Eval: case Op::If: case Op::For:
    case Op::While: case Op::Barrier: case Op::Function:
      // clang-format on
#define SOURCE(name, ...)
#define LOWERED(name, ...) case Op::name:
#include "ir/ops.def"
      break;
  }
  node_ = &expr;
  throw Violation{.kind = "unknown-op",
                  .summary = fmt::format("the interpreter cannot run {}", expr.info().name),
                  .verdict = Verdict::Unsupported};
}

Value Machine::unary(const ir::Expr& expr) {
  Value value = evaluate(expr[0]);
  node_ = &expr;
  requireFixedOperand(value, expr.op());
  const ElementType type = expr[0].element();
  if (expr.is(Op::Bitcast)) {
    bitcast(value, type, expr.element());
    return value;
  }
  if (expr.is(Op::Cast)) {
    cast(value, type, expr.element());
  } else if (isFloat(type)) {
    floatUnary(expr.op(), FloatType::of(type), value);
  } else {
    integerUnary(expr.op(), type, value.words);
  }
  return noteComputedZeros(std::move(value), expr.element());
}

Value Machine::binary(const ir::Node& node, Op op, Value left, Value right) {
  node_ = &node;
  const ir::Node& result = node.isStatement() ? node[0] : node;
  const size_t lanes = laneCount(result.shape(), {left.size(), right.size()});
  left = spread(std::move(left), node[0].shape(), result.shape(), lanes);
  right = spread(std::move(right), node[1].shape(), result.shape(), lanes);
  const ElementType type = node[0].element();
  if (isFloat(type)) {
    requireFixedOperand(left, op);
    requireFixedOperand(right, op);
    floatBinary(op, FloatType::of(type), left, right);
    if (watchesProducts_ && op == Op::Mul && byteSize(type) > 2) noteProducts(left);
  } else if (left.dependsOnOrder() || right.dependsOnOrder()) {
    tickets_.combine(node, op, type, left, right);
  } else {
    integerBinary(op, type, left.words, right.words);
    left.notes.clear();
  }
  return noteComputedZeros(std::move(left), result.element());
}

Value Machine::logical(const ir::Expr& expr) {
  Value result = evaluate(expr[0]);
  node_ = &expr;
  const bool isAnd = expr.is(Op::LogicalAnd);
  const bool comparesTicket = result.dependsOnOrder();
  if (comparesTicket && (!isAnd || hasAny(expr[1].effects(), ir::Effects::Write)))
    requireFixed(result, "decide whether an operand runs");
  const Split sides = split(result);
  const Indices& undecided = isAnd ? sides.taken : sides.skipped;
  if (undecided.empty()) return result;

  Value right;
  inLanes(undecided, result.size(), [&] { right = evaluate(expr[1]); });
  node_ = &expr;
  if (!sides.taken.empty() && !sides.skipped.empty()) {
    Value merged = result;
    scatter(merged, result.size(), undecided, right);
    right = std::move(merged);
  }
  return comparesTicket ? binary(expr, Op::And, std::move(result), std::move(right)) : right;
}

Value Machine::ternary(const ir::Expr& expr) {
  const Value condition = evaluate(expr[0]);
  node_ = &expr;
  requireFixed(condition, "decide a ternary");
  const Split sides = split(condition);
  if (sides.skipped.empty()) return evaluate(expr[1]);
  if (sides.taken.empty()) return evaluate(expr[2]);
  Value result;
  const size_t lanes = condition.size();
  inLanes(sides.taken, lanes, [&] { scatter(result, lanes, sides.taken, evaluate(expr[1])); });
  inLanes(sides.skipped, lanes, [&] { scatter(result, lanes, sides.skipped, evaluate(expr[2])); });
  return result;
}

Value Machine::select(const ir::Expr& expr) {
  std::array values = {evaluate(expr[0]), evaluate(expr[1]), evaluate(expr[2])};
  auto& [condition, result, otherwise] = values;
  node_ = &expr;
  const size_t lanes = laneCount(expr.shape(), {condition.size(), result.size(), otherwise.size()});
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = spread(std::move(values[i]), expr[i].shape(), expr.shape(), lanes);
  requireFixed(condition, "decide a select");
  if (result.notes.empty() && otherwise.notes.empty()) {
    for (size_t i = 0; i < lanes; ++i)
      result.words[i] = condition.words[i] != 0 ? result.words[i] : otherwise.words[i];
  } else {
    for (size_t i = 0; i < lanes; ++i)
      if (condition.words[i] == 0) result.set(i, otherwise[i]);
  }
  return std::move(result);
}

Value Machine::acrossElements(const ir::Expr& expr) {
  Value tile = evaluateMixed(expr[0]);
  if (expr.is(Op::Reshape)) return tile;
  if (expr.is(Op::Transpose)) return transpose(expr, tile);
  if (expr.is(Op::Index)) {
    Region region;
    const Indices cells = locateInTile(region, expr).cells;
    return spread(pick(tile, cells), {}, {}, cells.size());
  }
  node_ = &expr[0];
  requireFixedOperand(tile, expr.op());
  if (!expr.is(Op::Dot)) {
    node_ = &expr;
    steps_.take(std::ssize(tile.words) * Steps::kPerCell);
    return noteComputedZeros(alongAxis(expr, tile), expr.element());
  }
  const Value right = evaluateMixed(expr[1]);
  node_ = &expr[1];
  requireFixedOperand(right, expr.op());
  node_ = &expr;
  steps_.take(std::ssize(tile.words) * expr.shape()[1] / 2);
  return noteComputedZeros(dot(expr, tile, right), expr.element());
}

Value Machine::call(const ir::Expr& expr) {
  std::vector<Value> arguments;
  arguments.reserve(expr.size());
  for (const ir::Expr& argument : expr.operands()) arguments.push_back(evaluateMixed(argument));
  const ir::Stmt& function = kernel_.function(expr.variable());
  if (dependences_) dependences_->enter(function);
  ++callDepth_;
  for (size_t i = 0; i < arguments.size(); ++i)
    declare(function.variable().arguments()[i], std::move(arguments[i]));
  execute(function[0]);
  Value result = evaluate(function[1]);
  --callDepth_;
  if (dependences_) dependences_->leave();
  return result;
}

Value Machine::noteComputedZeros(Value value, ElementType type) const {
  if (!watchesZeros_ || !isFloat(type)) return value;
  for (size_t i = 0; i < value.size(); ++i) {
    if (realOf(value.words[i]) != 0) continue;
    Lane zero = value[i];
    zero.note.signUnknown = true;
    value.set(i, zero);
  }
  return value;
}

void Machine::observe(const ir::Expr& expr, const Value& value) const {
  if (value.words.empty()) return;
  const ElementType type = expr.element();
  const ir::Number first = toNumber(value.words.front(), type);
  Observation& seen =
      options_.observations->try_emplace(expr.identity(), first, first, first).first->second;
  const auto [least, greatest] =
      std::ranges::minmax(value.words, [&](Word a, Word b) { return isLess(a, b, type); });
  seen.least = std::min(seen.least, toNumber(least, type));
  seen.greatest = std::max(seen.greatest, toNumber(greatest, type));
}

}  // namespace tilefuzz::oracle
