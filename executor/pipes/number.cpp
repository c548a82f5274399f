#include "executor/pipes/number.h"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <string>

#include "executor/pipes/stop.h"
#include "executor/sim/instructions/float_format.h"

namespace tilefuzz::executor::pipes {
namespace {

using enum ElementType;

// clang-format off
constexpr std::pair<std::string_view, ElementType> kScalars[] = {
    {"bool", Bool}, {"int8_t", I8}, {"int16_t", I16}, {"int32_t", I32}, {"int", I32},
    {"int64_t", I64}, {"ptrdiff_t", I64}, {"uint8_t", U8}, {"uint16_t", U16}, {"uint32_t", U32},
    {"unsigned", U32}, {"uint64_t", U64}, {"size_t", U64}, {"uintptr_t", U64}, {"half", F16},
    {"bfloat16_t", BF16}, {"float", F32}, {"double", F64}};
// clang-format on

ElementType promoted(ElementType type) { return !isFloat(type) && byteSize(type) < 4 ? I32 : type; }

template <class T>
std::optional<bool> compare(Operator op, T a, T b) {
  switch (op) {
    case Operator::Eq: return a == b;
    case Operator::Ne: return a != b;
    case Operator::Lt: return a < b;
    case Operator::Le: return a <= b;
    case Operator::Gt: return a > b;
    case Operator::Ge: return a >= b;
    default: return std::nullopt;
  }
}

double onReals(Operator op, double a, double b) {
  switch (op) {
    case Operator::Add: return a + b;
    case Operator::Sub: return a - b;
    case Operator::Mul: return a * b;
    case Operator::Div: return a / b;
    case Operator::Min: return std::min(a, b);
    case Operator::Max: return std::max(a, b);
    default: refuse("this operator on floats");
  }
}

Integer onIntegers(Operator op, Integer a, Integer b, int width) {
  if ((op == Operator::Div || op == Operator::Rem) && b == 0) refuse("a division by zero");
  if ((op == Operator::Shl || op == Operator::Shr) && (b < 0 || b >= width))
    refuse("a shift of {} bits by {}", width, b);
  const auto wrapping = [](Integer value) { return static_cast<uint64_t>(value); };
  switch (op) {
    case Operator::Add: return a + b;
    case Operator::Sub: return a - b;
    case Operator::Mul: return wrapping(a) * wrapping(b);
    case Operator::Div: return a / b;
    case Operator::Rem: return a % b;
    case Operator::And: return a & b;
    case Operator::Or: return a | b;
    case Operator::Xor: return a ^ b;
    case Operator::Shl: return wrapping(a) << b;
    case Operator::Shr: return a >> b;
    case Operator::Min: return std::min(a, b);
    default: return std::max(a, b);
  }
}

}  // namespace

Number Number::ofInteger(ElementType type, Integer value) {
  if (isFloat(type)) return ofReal(type, static_cast<double>(value));
  if (type == Bool) return {type, value != 0 ? 1U : 0U};
  return {type, static_cast<uint64_t>(value) & (UINT64_MAX >> (64 - bitWidth(type)))};
}

Number Number::ofReal(ElementType type, double value) {
  const auto narrow = static_cast<float>(value);
  switch (type) {
    case Bool: return {type, value != 0 ? 1U : 0U};
    case F16: return {type, sim::NativeF16::store(narrow)};
    case BF16: return {type, sim::NativeBF16::store(narrow)};
    case F32: return {type, std::bit_cast<uint32_t>(narrow)};
    case F64: return {type, std::bit_cast<uint64_t>(value)};
    default: break;
  }
  const double whole = std::trunc(value);
  if (!(whole >= static_cast<double>(lowest(type)) &&
        whole < static_cast<double>(highest(type) + 1)))
    refuse("a conversion of {} to {}", value, nameOf(type));
  return ofInteger(type, static_cast<Integer>(whole));
}

Integer Number::integer() const {
  const int spare = 64 - bitWidth(type);
  return isSigned(type) ? Integer{static_cast<int64_t>(bits << spare) >> spare} : Integer{bits};
}

double Number::real() const {
  switch (type) {
    case F16: return sim::NativeF16::load(bits);
    case BF16: return sim::NativeBF16::load(bits);
    case F32: return sim::NativeF32::load(bits);
    case F64: return std::bit_cast<double>(bits);
    default: return static_cast<double>(integer());
  }
}

Number convert(const Number& value, ElementType type) {
  if (value.type == type) return value;
  if (value.unwritten != 0) return {type, 0, value.unwritten};
  return isFloat(value.type) ? Number::ofReal(type, value.real())
                             : Number::ofInteger(type, value.integer());
}

ElementType commonType(ElementType a, ElementType b) {
  if (isFloat(a) || isFloat(b)) return std::max(a, b);
  a = promoted(a);
  b = promoted(b);
  if (byteSize(a) != byteSize(b)) return byteSize(a) > byteSize(b) ? a : b;
  return isUnsigned(a) ? a : b;
}

Number combine(Operator op, const Number& a, const Number& b) {
  const bool shifts = op == Operator::Shl || op == Operator::Shr;
  const ElementType type = shifts ? promoted(a.type) : commonType(a.type, b.type);
  if (const int unwritten = a.unwritten != 0 ? a.unwritten : b.unwritten; unwritten != 0)
    return {compare(op, 0, 0) ? Bool : type, 0, unwritten};
  const Number left = convert(a, type);
  const Number right = shifts ? b : convert(b, type);
  const std::optional<bool> holds = isFloat(type) ? compare(op, left.real(), right.real())
                                                  : compare(op, left.integer(), right.integer());
  if (holds) return {Bool, *holds ? 1U : 0U};
  if (isFloat(type)) return Number::ofReal(type, onReals(op, left.real(), right.real()));
  return Number::ofInteger(type, onIntegers(op, left.integer(), right.integer(), bitWidth(type)));
}

Number negate(const Number& value) {
  if (!isFloat(value.type)) return combine(Operator::Sub, {}, value);
  return {value.type, value.bits ^ uint64_t{1} << (bitWidth(value.type) - 1), value.unwritten};
}

std::optional<ElementType> scalarNamed(std::string_view name) {
  for (const auto& [spelling, type] : kScalars)
    if (spelling == name) return type;
  return std::nullopt;
}

Number parseNumber(std::string_view text) {
  const std::string digits(text);
  char* end = nullptr;
  if (!text.starts_with("0x") && text.find_first_of(".eE") != std::string_view::npos) {
    const double value = std::strtod(digits.c_str(), &end);
    const std::string_view suffix = end;
    if (suffix.empty()) return Number::ofReal(F64, value);
    if (suffix == "f" || suffix == "F")
      return Number::ofReal(F32, std::strtof(digits.c_str(), nullptr));
    refuse("the number {}", text);
  }
  errno = 0;
  const uint64_t value = std::strtoull(digits.c_str(), &end, 0);
  const std::string_view suffix = end;
  if (errno != 0 || suffix.find_first_not_of("uUlL") != std::string_view::npos)
    refuse("the number {}", text);
  const bool saysUnsigned = suffix.find_first_of("uU") != std::string_view::npos;
  const bool saysLong = suffix.find_first_of("lL") != std::string_view::npos;
  for (const ElementType type : {I32, U32, I64}) {
    const bool maySign = isSigned(type) ? !saysUnsigned : saysUnsigned || text.starts_with('0');
    if (maySign && (!saysLong || type == I64) && value <= highest(type)) return {type, value};
  }
  return {U64, value};
}

int64_t decisive(const Number& value) {
  if (value.unwritten != 0)
    throw Stop{Verdict::IllegalAccess,
               "unwritten-memory",
               "data that nothing wrote decides a branch or an address",
               {{"read", value.unwritten}}};
  if (isFloat(value.type)) refuse("a float in place of an integer");
  return static_cast<int64_t>(value.integer());
}

}  // namespace tilefuzz::executor::pipes
