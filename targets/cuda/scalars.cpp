#include "targets/cuda/scalars.h"

#include <fmt/core.h>

#include <cmath>

namespace tilefuzz::targets::cuda {
namespace {

using enum ElementType;
using ir::Op;

bool isNarrowFloat(ElementType type) { return isFloat(type) && byteSize(type) < 4; }
bool isFloat8(ElementType type) { return isFloat(type) && byteSize(type) == 1; }
bool isNarrowUnsigned(ElementType type) { return type == U8 || type == U16; }

Text prefixed(std::string_view op, const Text& value) {
  // Two minus signs in a row would decrement.
  const bool clashes = op == "-" && value.text.starts_with('-');
  return {fmt::format("{}{}", op, value.within(clashes ? Text::kPostfix : Text::kPrefix)),
          Text::kPrefix};
}

Text number(std::string text) {
  const bool negative = text.starts_with('-');
  return {std::move(text), negative ? Text::kPrefix : Text::kPostfix};
}

Text integerLiteral(Integer value, ElementType type) {
  if (type == Bool) return {value != 0 ? "true" : "false"};
  const std::string_view suffix = type == U32 ? "u" : type == I64 ? "LL" : type == U64 ? "ULL" : "";
  // The least value has no literal: its magnitude would take a wider type.
  if (value < 0 && value == lowest(type) && byteSize(type) >= 4)
    return {fmt::format("({}{} - 1)", value + 1, suffix)};
  return number(fmt::format("{}{}", value, suffix));
}

template <class Float>
std::string digitsOf(Float value) {
  std::string digits = fmt::format("{}", value);
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

// As the names of conversion intrinsics spell a type. Empty if they have no word for it.
std::string_view wordFor(ElementType type) {
  switch (type) {
    case I32: return "int";
    case U32: return "uint";
    case I64: return "ll";
    case U64: return "ull";
    case F16: return "half";
    case BF16: return "bfloat16";
    case F32: return "float";
    case F64: return "double";
    default: return "";
  }
}

// As in __fadd_rn and __hadd.
std::string_view wordFor(Op op) {
  switch (op) {
    case Op::Add: return "add";
    case Op::Sub: return "sub";
    case Op::Mul: return "mul";
    case Op::Div: return "div";
    case Op::Min: return "min";
    case Op::Max: return "max";
    case Op::Eq: return "eq";
    case Op::Ne: return "ne";
    case Op::Lt: return "lt";
    case Op::Le: return "le";
    case Op::Gt: return "gt";
    case Op::Ge: return "ge";
    default: std::unreachable();
  }
}

}  // namespace

std::string Text::within(int least) const { return precedence >= least ? text : "(" + text + ")"; }

Text called(std::string_view function, const std::vector<Text>& arguments) {
  std::string list;
  for (const Text& argument : arguments) list += (list.empty() ? "" : ", ") + argument.text;
  return {fmt::format("{}({})", function, list)};
}

Text infix(Op op, const Text& left, const Text& right) {
  const int precedence = ir::precedenceOf(op);
  // Nobody remembers how shifts and bit operations bind.
  const ir::Rule rule = ir::infoOf(op).rule;
  const bool obscure = rule == ir::Rule::Bitwise || rule == ir::Rule::Shift;
  const bool compares = rule == ir::Rule::Equality || rule == ir::Rule::Order;
  const int least = obscure ? Text::kPrefix : compares ? ir::precedenceOf(Op::Shl) : precedence;
  return {fmt::format("{} {} {}", left.within(least), ir::infoOf(op).spelling,
                      right.within(std::max(least, precedence + 1))),
          precedence};
}

Text chosen(const Text& condition, const Text& then, const Text& otherwise) {
  return {fmt::format("{} ? {} : {}", condition.within(Text::kTernary + 1),
                      then.within(Text::kTernary + 1), otherwise.text),
          Text::kTernary};
}

Text Scalars::literal(const ir::Number& value, ElementType type) {
  return isFloat(type) ? floatLiteral(std::get<double>(value), type)
                       : integerLiteral(std::get<Integer>(value), type);
}

Text Scalars::floatLiteral(double value, ElementType type) {
  if (std::isinf(value)) {
    // The constructors of 8-bit floats saturate.
    if (type == F8E5M2) return bitcast({value > 0 ? "0x7c" : "0xfc"}, U8, type);
    const Text single = {value > 0 ? "__int_as_float(0x7f800000)" : "__int_as_float(0xff800000)"};
    return type == F32 ? single : as(type, single);
  }
  if (type == F64) return number(digitsOf(value));
  const auto single = static_cast<float>(value);
  if (type == F32) return number(digitsOf(single) + "f");
  return as(type, number(single == value ? digitsOf(single) + "f" : digitsOf(value)));
}

Text Scalars::as(ElementType type, const Text& value) {
  return prefixed(fmt::format("({})", preamble_.type(type)), value);
}

Text Scalars::cast(const Text& value, ElementType from, ElementType to) {
  if (from == to) return value;
  if (style_.intrinsics && isFloat(from) != isFloat(to) && !wordFor(from).empty() &&
      !wordFor(to).empty()) {
    preamble_.type(to);
    return called(fmt::format("__{}2{}_{}", wordFor(from), wordFor(to), isFloat(to) ? "rn" : "rz"),
                  {value});
  }
  // The narrow classes convert to some types in several ways, and to others in none.
  if (isNarrowFloat(from)) return cast(as(F32, value), F32, to);
  if (to == Bool) return infix(Op::Ne, value, {"0"});
  return as(to, isNarrowFloat(to) && byteSize(from) == 1 ? as(I32, value) : value);
}

Text Scalars::bitcast(const Text& value, ElementType from, ElementType to) {
  if (from == to) return value;
  if (isInteger(from) && isInteger(to)) return as(to, value);
  if (style_.intrinsics && byteSize(to) == 4)
    return called(fmt::format("__{}_as_{}", wordFor(from), wordFor(to)), {value});
  const bool promoted = isInteger(from) && byteSize(from) < 4;
  return called(fmt::format("{}<{}>", preamble_.helper(Helper::BitCast), preamble_.type(to)),
                {promoted ? as(from, value) : value});
}

bool Scalars::computesInFloat(ElementType type) const {
  return isFloat8(type) || (isNarrowFloat(type) && style_.halvesAsFloats);
}

Text Scalars::unary(Op op, ElementType type, const Text& value) {
  if (computesInFloat(type)) return as(type, unary(op, F32, as(F32, value)));
  const std::string_view name = ir::infoOf(op).spelling;
  if (ir::infoOf(op).syntax == ir::Syntax::Prefix)
    return isNarrowUnsigned(type) ? as(type, prefixed(name, value)) : prefixed(name, value);
  if (isInteger(type))
    return isUnsigned(type) ? value : called(type == I64 ? "llabs" : "abs", {value});
  if (isNarrowFloat(type))
    return called(op == Op::Abs ? "__habs" : fmt::format("h{}", name), {value});
  if (style_.intrinsics && op == Op::Sqrt)
    return called(type == F32 ? "__fsqrt_rn" : "__dsqrt_rn", {value});
  return called(fmt::format("{}{}", op == Op::Abs ? "fabs" : name, type == F32 ? "f" : ""),
                {value});
}

Text Scalars::binary(Op op, ElementType type, const Text& left, const Text& right) {
  return isFloat(type) ? floatBinary(op, type, left, right) : integerBinary(op, type, left, right);
}

Text Scalars::integerBinary(Op op, ElementType type, const Text& left, const Text& right) {
  const auto helped = [&](Helper helper) {
    return called(fmt::format("{}<{}>", preamble_.helper(helper), preamble_.type(type)),
                  {left, right});
  };
  switch (op) {
    case Op::FloorDiv: return helped(Helper::FloorDiv);
    case Op::FloorMod: return helped(Helper::FloorMod);
    case Op::CeilDiv: return helped(Helper::CeilDiv);
    case Op::Min:
    case Op::Max: return called(wordFor(op), {left, right});
    default: break;
  }
  if (op == Op::Shl && isSigned(type) && !style_.shiftsNegatives)
    return as(type, infix(op, as(type == I64 ? U64 : U32, left), right));
  // Promoted to `int`, such a product could overflow.
  if (op == Op::Mul && type == U16) return as(type, infix(op, as(U32, left), right));
  const bool wraps = op == Op::Add || op == Op::Sub || op == Op::Mul || op == Op::Shl;
  return wraps && isNarrowUnsigned(type) ? as(type, infix(op, left, right))
                                         : infix(op, left, right);
}

Text Scalars::floatBinary(Op op, ElementType type, const Text& left, const Text& right) {
  const bool extreme = op == Op::Min || op == Op::Max;
  const bool compares = ir::infoOf(op).rule != ir::Rule::Numeric2;
  // A way back from float would saturate an infinity.
  if (extreme && isFloat8(type))
    return called(preamble_.helper(op == Op::Min ? Helper::Float8Min : Helper::Float8Max),
                  {left, right});
  if (computesInFloat(type)) {
    const Text result = floatBinary(op, F32, as(F32, left), as(F32, right));
    return compares ? result : as(type, result);
  }
  if (isNarrowFloat(type) && (extreme || style_.intrinsics))
    return called(fmt::format("__h{}", wordFor(op)), {left, right});
  if (extreme)
    return called(fmt::format("f{}{}", wordFor(op), type == F32 ? "f" : ""), {left, right});
  if (style_.intrinsics && !compares)
    return called(fmt::format("__{}{}_rn", type == F32 ? 'f' : 'd', wordFor(op)), {left, right});
  return infix(op, left, right);
}

bool Scalars::hasCompoundAssignment(Op op, ElementType type) const {
  if (isFloat(type)) return !computesInFloat(type) && !style_.intrinsics;
  if (op == Op::Shl) return isUnsigned(type) || style_.shiftsNegatives;
  return op != Op::Mul || type != U16;
}

}  // namespace tilefuzz::targets::cuda
