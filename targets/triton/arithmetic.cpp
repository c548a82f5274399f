#include "targets/triton/arithmetic.h"

#include <utility>

namespace tilefuzz::targets::triton {
namespace {

using enum ElementType;
using ir::Op;

bool isPrecise(const Writer& writer, ElementType element) {
  return element == F32 && writer.option("math") == "precise";
}

// Triton's math functions take f32 and f64.
Value mathOperand(const Value& value) {
  return typed(value.element == F64 ? value : cast(value, F32));
}

Value prefix(std::string_view symbol, const Value& value) {
  return {fmt::format("{}{}", symbol, operand(typed(value), Precedence::Atom)), value.element,
          value.shape, Precedence::Prefix};
}

// A divisor or a shift count that the padding cannot make undefined.
Value harmless(const Value& value) {
  const std::optional<Value> mask = inside(value.shape);
  return mask ? where(*mask, value, literal(Integer{1}, value.element)) : value;
}

Value callOn(std::string_view function, const Value& left, const Value& right) {
  return call(function, {left.text, right.text}, left.element,
              ir::broadcast(left.shape, right.shape).value());
}

Value floatQuotient(const Writer& writer, const Value& left, const Value& right) {
  if (isPrecise(writer, left.element)) return callOn("tl.div_rn", typed(left), typed(right));
  Value quotient = infix(left, "/", right);
  if (quotient.element != F64) quotient.element = F32;
  return cast(quotient, left.element);
}

// Triton's `//` and `%` truncate.
Value integerQuotient(Writer& writer, Op op, const Value& left, const Value& divisor) {
  const Value right = harmless(divisor);
  if (op == Op::CeilDiv) return callOn(writer.helper("ceil_div"), typed(left), right);
  const bool remainder = op == Op::Rem || op == Op::FloorMod;
  if (op == Op::Div || op == Op::Rem || isUnsigned(left.element))
    return infix(left, remainder ? "%" : "//", right);
  return callOn(writer.helper(remainder ? "floor_mod" : "floor_div"), typed(left), right);
}

Value extreme(Writer& writer, Op op, const Value& left, const Value& right) {
  // A way back through a cast would saturate an infinity.
  if (isFp8(left.element)) {
    const Value a = writer.named(left, "left");
    const Value b = writer.named(right, "right");
    return where(infix(widened(a), op == Op::Min ? "<" : ">", widened(b)), a, b);
  }
  Value result =
      callOn(op == Op::Min ? "tl.minimum" : "tl.maximum", defaulted(left), defaulted(right));
  if (result.element == BF16) result.element = F32;
  return cast(result, left.element);
}

Value shift(Op op, const Value& left, Value count) {
  if (count.constant) count.element = left.element;
  return infix(typed(left), ir::infoOf(op).spelling, harmless(cast(count, left.element)));
}

}  // namespace

Value unary(Writer& writer, Op op, const Value& value) {
  const auto apply = [&](std::string_view function, const Value& argument) {
    return cast(call(function, {argument.text}, argument.element, argument.shape), value.element);
  };
  switch (op) {
    case Op::Neg: return cast(prefix("-", widened(value)), value.element);
    case Op::Not:
    case Op::BitNot: return prefix("~", value);
    case Op::Abs: return apply("tl.abs", typed(widened(value)));
    case Op::Exp2: return apply("tl.exp2", mathOperand(value));
    case Op::Sqrt:
      return apply(isPrecise(writer, value.element) ? "tl.sqrt_rn" : "tl.sqrt", mathOperand(value));
    default: std::unreachable();
  }
}

Value binary(Writer& writer, Op op, Value left, Value right) {
  if (op == Op::Min || op == Op::Max) return extreme(writer, op, left, right);
  if (op == Op::Shl || op == Op::Shr) return shift(op, left, right);
  if (const ElementType element = left.element; isFp8(element)) {
    const Value result = binary(writer, op, widened(left), widened(right));
    return result.element == Bool ? result : cast(result, element);
  }
  if (right.constant || left.element == Bool) left = typed(left);
  if (right.element == Bool) right = typed(right);
  if (op == Op::Div && isFloat(left.element)) return floatQuotient(writer, left, right);
  if (op == Op::Div || ir::infoOf(op).rule == ir::Rule::Integer2)
    return integerQuotient(writer, op, left, right);
  return infix(left, ir::infoOf(op).spelling, right);
}

}  // namespace tilefuzz::targets::triton
