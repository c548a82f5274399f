#include "targets/triton/value.h"

#include <fmt/format.h>
#include <llvm/ADT/APFloat.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

namespace tilefuzz::targets::triton {
namespace {

using enum ElementType;

const llvm::fltSemantics& semanticsOf(ElementType element) {
  switch (element) {
    case F16: return llvm::APFloat::IEEEhalf();
    case BF16: return llvm::APFloat::BFloat();
    case F32: return llvm::APFloat::IEEEsingle();
    case F8E4M3: return llvm::APFloat::Float8E4M3FN();
    case F8E5M2: return llvm::APFloat::Float8E5M2();
    default: return llvm::APFloat::IEEEdouble();
  }
}

llvm::APFloat rounded(double number, ElementType element) {
  llvm::APFloat result(number);
  bool lost = false;
  result.convert(semanticsOf(element), llvm::APFloat::rmNearestTiesToEven, &lost);
  return result;
}

Value number(std::string text, ElementType element) {
  const Precedence precedence = text.starts_with('-') ? Precedence::Prefix : Precedence::Atom;
  return {std::move(text), element, {}, precedence, true};
}

Value full(const Shape& shape, const std::string& text, ElementType element) {
  return call("tl.full", {listOf(shape), text, std::string(dtypeOf(element))}, element, shape);
}

Value floatLiteral(double written, ElementType element) {
  const llvm::APFloat bits = rounded(written, element);
  const double value = bits.convertToDouble();
  // Triton reads -0.0 as 0, and its casts to 8-bit floats saturate.
  if (bits.isNegZero() || (isFp8(element) && bits.isInfinity())) {
    const ElementType word =
        std::array{U8, U16, U32, U64}[std::countr_zero(static_cast<unsigned>(byteSize(element)))];
    return bitcast(full({}, fmt::format("{:#x}", bits.bitcastToAPInt().getZExtValue()), word),
                   element);
  }
  std::string text =
      std::isinf(value) ? fmt::format("float(\"{}\")", value) : fmt::to_string(value);
  if (text.find_first_of(".ef") == std::string::npos) text += ".0";
  if (isFp8(element)) return cast(number(text, F32), element);
  // In many places a Python float passes through f32.
  const llvm::APFloat single = rounded(value, F32);
  return single.convertToDouble() == value && !single.isDenormal() ? number(text, element)
                                                                   : full({}, text, element);
}

Value converted(const Value& value, ElementType element, std::string_view more = "") {
  return {
      fmt::format("{}.to({}{})", operand(typed(value), Precedence::Atom), dtypeOf(element), more),
      element, value.shape};
}

Precedence precedenceOf(std::string_view symbol) {
  if (symbol == "+" || symbol == "-") return Precedence::Sum;
  if (symbol == "*" || symbol == "/" || symbol == "//" || symbol == "%") return Precedence::Product;
  if (symbol == "&" || symbol == "|" || symbol == "^" || symbol == "<<" || symbol == ">>")
    return Precedence::Bitwise;
  return Precedence::Comparison;
}

}  // namespace

int64_t padded(int64_t extent) {
  return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(extent)));
}

Shape padded(Shape shape) {
  for (int64_t& extent : shape) extent = padded(extent);
  return shape;
}

bool isFp8(ElementType element) { return element == F8E4M3 || element == F8E5M2; }

std::string_view dtypeOf(ElementType element) {
  static constexpr std::array<std::string_view, kElementTypes.size()> kNames = {
      "tl.int1",     "tl.int8",    "tl.int16",   "tl.int32",      "tl.int64",
      "tl.uint8",    "tl.uint16",  "tl.uint32",  "tl.uint64",     "tl.float16",
      "tl.bfloat16", "tl.float32", "tl.float64", "tl.float8e4nv", "tl.float8e5"};
  return kNames[std::to_underlying(element)];
}

std::string listOf(const Shape& shape) {
  return fmt::format("[{}]", fmt::join(padded(shape), ", "));
}

Value integer(int64_t number) { return literal(Integer{number}, I32); }

Value literal(const ir::Number& written, ElementType element) {
  if (isFloat(element)) return floatLiteral(std::get<double>(written), element);
  const Integer value = std::get<Integer>(written);
  if (element == Bool) return number(value != 0 ? "True" : "False", Bool);
  const std::string text = fmt::to_string(value);
  return value >= lowest(I32) && value <= highest(I32) ? number(text, element)
                                                       : full({}, text, element);
}

Value zero(ElementType element) {
  return literal(isFloat(element) ? ir::Number(0.0) : ir::Number(Integer{0}), element);
}

Value arange(int64_t extent) {
  return call("tl.arange", {"0", fmt::to_string(padded(extent))}, I32, {extent});
}

Value call(std::string_view function, const std::vector<std::string>& arguments,
           ElementType element, Shape shape) {
  return {fmt::format("{}({})", function, fmt::join(arguments, ", ")), element, std::move(shape)};
}

std::string operand(const Value& value, Precedence least) {
  return value.precedence < least ? fmt::format("({})", value.text) : value.text;
}

Value typed(const Value& value) {
  return value.constant ? full({}, value.text, value.element) : value;
}

Value defaulted(const Value& value) {
  return value.element == I32 || value.element == F32 || value.element == Bool ? value
                                                                               : typed(value);
}

Value cast(const Value& value, ElementType element) {
  if (value.element == element) return value;
  // Of the 8-bit floats, Triton converts only to and from the floats of 16 and 32 bits.
  const auto isRemote = [](ElementType each) { return each != F16 && each != BF16 && each != F32; };
  if ((isFp8(value.element) && isRemote(element)) || (isFp8(element) && isRemote(value.element)))
    return converted(converted(value, F32), element);
  return converted(value, element);
}

Value bitcast(const Value& value, ElementType element) {
  return converted(value, element, ", bitcast=True");
}

Value widened(const Value& value) { return isFp8(value.element) ? cast(value, F32) : value; }

// A cast to f8e5m2 would saturate, but that type is the upper byte of an f16.
Value restored(const Value& value, ElementType element) {
  if (element != F8E5M2) return cast(value, element);
  return bitcast(cast(infix(bitcast(cast(value, F16), U16), ">>", literal(Integer{8}, U16)), U8),
                 element);
}

Value infix(const Value& left, std::string_view symbol, const Value& right) {
  const Precedence level = precedenceOf(symbol);
  const Precedence tighter = level == Precedence::Product   ? Precedence::Prefix
                             : level == Precedence::Sum     ? Precedence::Product
                             : level == Precedence::Bitwise ? Precedence::Product
                                                            : Precedence::Sum;
  return {fmt::format("{} {} {}", operand(left, level >= Precedence::Sum ? level : tighter), symbol,
                      operand(right, tighter)),
          level == Precedence::Comparison ? Bool
          : left.constant                 ? right.element
                                          : left.element,
          ir::broadcast(left.shape, right.shape).value(), level, left.constant && right.constant};
}

Value where(const Value& condition, const Value& then, const Value& otherwise) {
  const Shape arms = ir::broadcast(then.shape, otherwise.shape).value();
  return call("tl.where",
              {condition.text, (otherwise.constant ? defaulted(then) : then).text, otherwise.text},
              then.element, ir::broadcast(condition.shape, arms).value());
}

std::optional<Value> both(const std::optional<Value>& a, const std::optional<Value>& b) {
  if (!a || !b) return a ? a : b;
  return infix(typed(*a), "&", typed(*b));
}

Value onAxis(const Value& value, int axis, int rank) {
  if (value.rank() == 0 || value.rank() == rank) return value;
  std::vector<std::string_view> parts(rank, "None");
  std::fill_n(parts.begin() + axis, value.rank(), ":");
  Shape shape(rank, 1);
  std::ranges::copy(value.shape, shape.begin() + axis);
  return {fmt::format("{}[{}]", operand(value, Precedence::Atom), fmt::join(parts, ", ")),
          value.element, shape};
}

Value withRank(const Value& value, int rank) { return onAxis(value, rank - value.rank(), rank); }

Value spread(const Value& value, const Shape& shape) {
  if (value.shape == shape) return typed(value);
  if (value.constant && (value.text == "0" || value.text == "0.0"))
    return call("tl.zeros", {listOf(shape), std::string(dtypeOf(value.element))}, value.element,
                shape);
  if (value.rank() == 0) return full(shape, value.text, value.element);
  Value result = withRank(value, static_cast<int>(shape.size()));
  if (result.shape == shape) return result;
  return call("tl.broadcast_to", {result.text, listOf(shape)}, value.element, shape);
}

Value regrouped(const Value& value, const Shape& shape) {
  if (padded(value.shape) == padded(shape))
    return {value.text, value.element, shape, value.precedence};
  return call("tl.reshape", {value.text, listOf(shape)}, value.element, shape);
}

std::optional<Value> inside(const Shape& shape, int axis) {
  const int64_t extent = shape[axis];
  if (extent == padded(extent)) return std::nullopt;
  return infix(onAxis(arange(extent), axis, static_cast<int>(shape.size())), "<", integer(extent));
}

std::optional<Value> inside(const Shape& shape) {
  std::optional<Value> result;
  for (int axis = 0; axis < std::ssize(shape); ++axis) result = both(result, inside(shape, axis));
  return result;
}

}  // namespace tilefuzz::targets::triton
