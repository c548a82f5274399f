#include "targets/pto/scalars.h"

#include <algorithm>

namespace tilefuzz::targets::pto {
namespace {

using enum ElementType;
using ir::Op;

struct Spelling {
  Op op;
  std::string_view onIntegers;
  std::string_view onFloats;
};

// clang-format off
constexpr Spelling kBinaries[] = {
    {Op::Add, "addi"}, {Op::Sub, "subi", "subf"}, {Op::Mul, "muli", "mulf"},
    {Op::Div, "divsi", "divf"}, {Op::Rem, "remsi"}, {Op::FloorDiv, "floordivsi"},
    {Op::CeilDiv, "ceildivsi"}, {Op::Min, "minsi", "minimumf"}, {Op::Max, "maxsi", "maximumf"},
    {Op::And, "andi"}, {Op::Or, "ori"}, {Op::Xor, "xori"}, {Op::LogicalAnd, "andi"},
    {Op::LogicalOr, "ori"}, {Op::Shl, "shli"}, {Op::Shr, "shrsi"},
    {Op::Eq, "cmpi eq,", "cmpf oeq,"}, {Op::Ne, "cmpi ne,", "cmpf une,"},
    {Op::Lt, "cmpi slt,", "cmpf olt,"}, {Op::Le, "cmpi sle,", "cmpf ole,"},
    {Op::Gt, "cmpi sgt,", "cmpf ogt,"}, {Op::Ge, "cmpi sge,", "cmpf oge,"}};
// clang-format on

Scalar whole(Writer& w, int value, ElementType element) {
  return literal(w, isFloat(element) ? ir::Number(double(value)) : Integer{value}, element);
}

Scalar converted(Writer& w, std::string_view op, const Scalar& value, ElementType element) {
  return {w.define("arith.{} {} : {} to {}", op, value.name, scalarType(value.element),
                   scalarType(element)),
          element};
}

}  // namespace

Scalar literal(Writer& w, const ir::Number& number, ElementType element) {
  if (const auto* integer = std::get_if<Integer>(&number))
    return {w.literal(fmt::format("{}", *integer), scalarType(element)), element};
  // MLIR wants a point in each float.
  std::string text = fmt::format("{}", std::get<double>(number));
  if (!text.contains('.')) text.insert(std::min(text.find('e'), text.size()), ".0");
  return {w.literal(text, scalarType(element)), element};
}

Scalar cast(Writer& w, const Scalar& value, ElementType element) {
  const ElementType from = value.element;
  if (from == element) return value;
  if (element == Bool) return apply(w, Op::Ne, {value, whole(w, 0, from)}, Bool);
  const bool widens = byteSize(element) > byteSize(from);
  if (isFloat(from) && isFloat(element))
    return converted(w, widens ? "extf" : "truncf", value, element);
  if (from == F16 || element == F16) return cast(w, cast(w, value, F32), element);
  if (from == Bool) return converted(w, isFloat(element) ? "uitofp" : "extui", value, element);
  if (isFloat(from) || isFloat(element))
    return converted(w, isFloat(from) ? "fptosi" : "sitofp", value, element);
  return converted(w, widens ? "extsi" : "trunci", value, element);
}

Scalar apply(Writer& w, Op op, const std::vector<Scalar>& operands, ElementType result) {
  const Scalar& a = operands.front();
  const Scalar& b = operands.back();
  if (op == Op::Cast) return cast(w, a, result);
  if (op == Op::Bitcast) return a.element == result ? a : converted(w, "bitcast", a, result);
  if (op == Op::Select || op == Op::Ternary)
    return {w.define("arith.select {}, {}, {} : {}", a.name, operands[1].name, b.name,
                     scalarType(result)),
            result};
  // The scalar unit does not compute on halves. Rounding twice is harmless, as f32 has over twice
  // their bits.
  if (a.element == F16) {
    std::vector<Scalar> wide;
    wide.reserve(operands.size());
    for (const Scalar& operand : operands) wide.push_back(cast(w, operand, F32));
    return cast(w, apply(w, op, wide, result == F16 ? F32 : result), result);
  }
  const auto with = [&](Op inner, const Scalar& x, const Scalar& y) {
    return apply(w, inner, {x, y}, result);
  };
  switch (op) {
    case Op::Not: return with(Op::Xor, a, whole(w, 1, Bool));
    case Op::BitNot: return with(Op::Xor, a, whole(w, -1, result));
    case Op::Neg:
      if (!isFloat(result)) return with(Op::Sub, whole(w, 0, result), a);
      return {w.define("arith.negf {} : {}", a.name, scalarType(result)), result};
    case Op::Add:
      // ptoas 0.27 does not lower `arith.addf`.
      if (isFloat(result)) return with(Op::Sub, a, apply(w, Op::Neg, {b}, result));
      break;
    case Op::Abs: return with(Op::Max, a, apply(w, Op::Neg, {a}, result));
    case Op::FloorMod: return with(Op::Sub, a, with(Op::Mul, with(Op::FloorDiv, a, b), b));
    default: break;
  }
  const Spelling* spelling = std::ranges::find(kBinaries, op, &Spelling::op);
  if (spelling == std::end(kBinaries))
    throw Unprintable{fmt::format("'{}' on scalars", ir::infoOf(op).spelling)};
  return {w.define("arith.{} {}, {} : {}",
                   isFloat(a.element) ? spelling->onFloats : spelling->onIntegers, a.name,
                   cast(w, b, a.element).name, scalarType(a.element)),
          result};
}

// Both ways go through i64. To ptoas an index is an int32_t, and it fails to emit some casts that
// change nothing.
Index toIndex(Writer& w, const Scalar& value, int64_t multiple) {
  return {w.define("arith.index_cast {} : i64 to index", cast(w, value, I64).name), multiple};
}

Scalar fromIndex(Writer& w, const Index& index, ElementType element) {
  return cast(w, {w.define("arith.index_cast {} : index to i64", w.nameOf(index)), I64}, element);
}

}  // namespace tilefuzz::targets::pto
