#include "targets/triton/expressions.h"

#include <fmt/format.h>

#include <utility>

#include "ir/build.h"
#include "ir/rewrite.h"
#include "targets/triton/arithmetic.h"
#include "targets/triton/memory.h"
#include "targets/triton/parts.h"
#include "targets/triton/tiles.h"

namespace tilefuzz::targets::triton {
namespace {

using ir::Op;
using ir::Rule;

std::vector<Value> evaluateAll(Writer& writer, const ir::Node& node, size_t first = 0) {
  std::vector<Value> values;
  for (size_t i = first; i < node.size(); ++i) values.push_back(evaluate(writer, node[i]));
  return values;
}

// Sub-blocks are neighbours on the grid's last axis.
Value id(const Writer& writer, Op op) {
  const int axis = op == Op::BlockX ? 0 : op == Op::BlockY ? 1 : 2;
  Value program = call("tl.program_id", {fmt::to_string(axis)}, ElementType::I32, {});
  if (axis < 2 || (op == Op::BlockZ && writer.kernel.subblocks == 1)) return program;
  return infix(program, op == Op::BlockZ ? "//" : "%", integer(writer.kernel.subblocks));
}

// Whether Triton gives it a meaning even where our language would not evaluate it.
bool isHarmless(const ir::Node& expression) {
  return !ir::contains(expression, [](const ir::Node& node) {
    const Rule rule = node.info().rule;
    return node.info().effects != ir::Effects::Pure || node.is(Op::Div) || rule == Rule::Integer2 ||
           rule == Rule::Shift || rule == Rule::Index || rule == Rule::Call ||
           (node.is(Op::Cast) && isFloat(node[0].element()));
  });
}

Value choice(Writer& writer, const ir::Node& test, const ir::Node& then,
             const ir::Node& otherwise) {
  const Value condition = typed(evaluate(writer, test));
  Value first;
  Value second;
  const std::string firstLines = writer.aside([&] { first = evaluate(writer, then); });
  const std::string secondLines = writer.aside([&] { second = evaluate(writer, otherwise); });
  if (firstLines.empty() && secondLines.empty() && !then.type().isRecord()) {
    if (writer.option("ternary") == "where" && isHarmless(then) && isHarmless(otherwise))
      return where(condition, first, second);
    return {fmt::format("{} if {} else {}", operand(defaulted(first), Precedence::Comparison),
                        operand(condition, Precedence::Comparison), defaulted(second).text),
            first.element,
            {},
            Precedence::Conditional};
  }
  Value result{writer.names.fresh("chosen"), first.element};
  const auto arm = [&](std::string_view head, const std::string& lines, const Value& value) {
    writer.block(head, [&] {
      writer.paste(lines);
      writer.line("{} = {}", result.text, defaulted(value).text);
    });
  };
  arm("if " + condition.text, firstLines, first);
  arm("else", secondLines, second);
  return result;
}

// Triton's `and` and `or` evaluate both sides.
Value logical(Writer& writer, const ir::Node& node) {
  const bool isAnd = node.is(Op::LogicalAnd);
  if (isHarmless(node[1]))
    return combine(writer, isAnd ? Op::And : Op::Or, evaluate(writer, node[0]), node[1]);
  return isAnd ? choice(writer, node[0], node[1], ir::boolean(false))
               : choice(writer, node[0], ir::boolean(true), node[1]);
}

bool accumulates(const Writer& writer, Op op, const Shape& other, const ir::Node& product) {
  return op == Op::Add && product.is(Op::Dot) && writer.option("accumulator") == "operand" &&
         ir::broadcast(other, product.shape()) == product.shape();
}

Value binaryOf(Writer& writer, const ir::Node& node) {
  if (!accumulates(writer, node.op(), node[1].shape(), node[0]))
    return combine(writer, node.op(), evaluate(writer, node[0]), node[1]);
  const std::vector<Value> factors = evaluateAll(writer, node[0]);
  return dot(writer, factors[0], factors[1], evaluate(writer, node[1]));
}

Value reference(Writer& writer, const ir::Variable& variable) {
  return writer.memories.contains(variable) ? load(writer, wholeOf(variable, variable.type()))
                                            : writer.values.at(variable);
}

Value callOf(Writer& writer, const ir::Node& node) {
  std::vector<std::string> arguments;
  for (const Value& value : evaluateAll(writer, node)) arguments.push_back(typed(value).text);
  return call(writer.names.of(node.variable()), arguments, node.element(), node.shape());
}

Value partOf(Writer& writer, const ir::Node& node) {
  const Value tile = evaluate(writer, node[0]);
  return extract(writer, tile, resolve(writer, node));
}

Value maskedLoad(Writer& writer, const ir::Node& node) {
  const Place place = resolve(writer, node[0]);
  const std::vector<Value> rest = evaluateAll(writer, node, 1);
  return load(writer, place, Guard{rest[0], rest[1]});
}

}  // namespace

Value evaluate(Writer& writer, const ir::Node& node) {
  const auto first = [&] { return evaluate(writer, node[0]); };
  const auto axis = [&] { return static_cast<int>(node.ints()[0]); };
  switch (node.info().rule) {
    case Rule::Literal: return literal(node.attributes().number, node.element());
    case Rule::Ref: return reference(writer, node.variable());
    case Rule::Id: return id(writer, node.op());
    case Rule::Numeric1:
    case Rule::Integer1:
    case Rule::Float1:
    case Rule::Bool1: return unary(writer, node.op(), first());
    case Rule::Cast: return cast(first(), node.element());
    case Rule::Bitcast: return bitcast(first(), node.element());
    case Rule::Numeric2:
    case Rule::Integer2:
    case Rule::Bitwise:
    case Rule::Shift:
    case Rule::Equality:
    case Rule::Order: return binaryOf(writer, node);
    case Rule::Logical: return logical(writer, node);
    case Rule::Ternary: return choice(writer, node[0], node[1], node[2]);
    case Rule::Select: {
      const std::vector<Value> values = evaluateAll(writer, node);
      return where(values[0], values[1], values[2]);
    }
    case Rule::Arange: return arange(node.ints()[0]);
    case Rule::Transpose: return transpose(first(), node.ints());
    case Rule::Reshape: return reshape(writer, first(), node.shape());
    case Rule::Reduce: return reduce(writer, node.op(), first(), axis());
    case Rule::Scan: return scan(writer, node.op(), first(), axis());
    case Rule::Dot: {
      const std::vector<Value> factors = evaluateAll(writer, node);
      return dot(writer, factors[0], factors[1]);
    }
    case Rule::Index: return partOf(writer, node);
    case Rule::Load: return load(writer, resolve(writer, node[0]));
    case Rule::MaskedLoad: return maskedLoad(writer, node);
    case Rule::Atomic: return writer.named(atomic(writer, node), "old");
    case Rule::Call: return callOf(writer, node);
    case Rule::MakeRecord: return tupleOf(evaluateAll(writer, node));
    case Rule::Field: return fieldOf(first(), *node[0].type().record, node.ints()[0]);
    default: std::unreachable();
  }
}

Value combine(Writer& writer, Op op, const Value& left, const ir::Node& node) {
  if (!accumulates(writer, op, left.shape, node))
    return binary(writer, op, left, evaluate(writer, node));
  const std::vector<Value> factors = evaluateAll(writer, node);
  return dot(writer, factors[0], factors[1], left);
}

Value fieldOf(const Value& record, const ir::Record& type, size_t position) {
  return {fmt::format("{}[{}]", record.text, position), type.fields[position].element};
}

Value tupleOf(const std::vector<Value>& fields) {
  std::vector<std::string> texts;
  texts.reserve(fields.size());
  for (const Value& field : fields) texts.push_back(typed(field).text);
  return {fmt::format("({}{})", fmt::join(texts, ", "), fields.size() == 1 ? "," : "")};
}

}  // namespace tilefuzz::targets::triton
