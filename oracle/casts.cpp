#include "oracle/casts.h"

#include <algorithm>

#include "oracle/floats.h"
#include "oracle/violation.h"

namespace tilefuzz::oracle {
namespace {

// A cast does round, so its result has no extra precision. `range` is what may reach that rounding.
Lane roundForCast(double value, Interval range, Accuracy accuracy, const FloatType& type) {
  const double rounded = type.round(value);
  if (std::abs(rounded) > type.largest())
    fail(kind::kCastRange, "{} cannot hold {}", type.name(), value);
  if (accuracy == Accuracy::Bounded) return roundResult(value, range, accuracy, type);
  if (value != 0 && std::abs(value) < type.leastNormal())
    fail(kind::kSpecialFloat, "{} is subnormal in {}", value, type.name());
  const double low = type.round(range.low);
  const double high = type.round(range.high);
  if (low == high) return {wordOf(rounded)};
  if (accuracy == Accuracy::Rounded)
    fail(kind::kExtraPrecision, "a cast to {} gives {} or {}, as its operand has extra precision",
         type.name(), low, high);
  fail(kind::kDoubleRounding, "{} becomes {} in {}, but {} through a type in between", value,
       rounded, type.name(), low == rounded ? high : low);
}

Lane integerToFloat(Integer value, const FloatType& type) {
  const auto nearest = static_cast<double>(value);
  if (type.element() == ElementType::F64) return {wordOf(nearest)};
  const double odd = roundToOdd(value);
  const Interval range = {std::min(nearest, odd), std::max(nearest, odd)};
  return roundForCast(odd, throughWiderTypes(range, type), Accuracy::Exact, type);
}

Lane floatToFloat(const Lane& x, ElementType from, const FloatType& type) {
  requireOrdinary(x);
  Lane result = roundForCast(x.real(), throughWiderTypes(x.range(), type, byteSize(from)),
                             x.note.accuracy, type);
  if (x.note.product == Product::None || byteSize(type.element()) == 1) return result;

  const bool narrows = byteSize(type.element()) < byteSize(from);
  const auto [low, high] = x.note.range;
  if (narrows && type.round(low) != type.round(high))
    fail(kind::kExtraPrecision, "a cast to {} gives {} or {}, as a product may be fused under it",
         type.name(), type.round(low), type.round(high));
  result.note = {.range = {std::min(low, result.real()), std::max(high, result.real())},
                 .product = narrows ? Product::Narrowed : Product::Wide};
  return result;
}

void castToFloat(Value& value, ElementType from, const FloatType& type) {
  forEachLane(value.size(), [&](size_t i) {
    const Word word = value.words[i];
    const double real = isFloat(from) ? realOf(word) : static_cast<double>(word);
    const bool exact = isFloat(from) ? value.note(i).isBlank()
                                     : std::abs(real) < 0x1p53 && (word >= 0 || isSigned(from));
    if (exact && (type.holdsNormal(real) || real == 0))
      value.words[i] = wordOf(real);
    else
      value.set(i, isFloat(from) ? floatToFloat(value[i], from, type)
                                 : integerToFloat(integerOf(word, from), type));
  });
}

void floatToInteger(Value& value, ElementType to) {
  const auto least = static_cast<double>(lowest(to));
  const auto beyond = static_cast<double>(highest(to) + 1);
  forEachLane(value.size(), [&](size_t i) {
    const double whole = std::trunc(realOf(value.words[i]));
    if (!value.note(i).isBlank()) {
      requireDecisive(value[i]);
      const auto [low, high] = value[i].range();
      if (std::trunc(low) != std::trunc(high))
        fail(kind::kExtraPrecision,
             "a cast to {} gives {} or {}, as its operand has extra precision", nameOf(to),
             std::trunc(low), std::trunc(high));
    }
    if (whole < least || whole >= beyond)
      fail(kind::kCastRange, "{} cannot hold {}", nameOf(to), realOf(value.words[i]));
    value.words[i] =
        whole < 0 ? static_cast<Word>(whole) : static_cast<Word>(static_cast<uint64_t>(whole));
  });
  value.notes.clear();
}

}  // namespace

void cast(Value& value, ElementType from, ElementType to) {
  if (from == to) return;
  if (isFloat(to)) return castToFloat(value, from, FloatType::of(to));
  if (!isFloat(from)) {
    for (Word& word : value.words) word = to == ElementType::Bool ? word != 0 : wrap(word, to);
  } else if (to == ElementType::Bool) {
    floatBinary(ir::Op::Ne, FloatType::of(from), value, Value::of({}, value.size()));
  } else {
    floatToInteger(value, to);
  }
}

void bitcast(Value& value, ElementType from, ElementType to) {
  forEachLane(value.size(), [&](size_t i) {
    if (!value.note(i).isBlank()) requireDecisive(value[i]);
    if (value.note(i).signUnknown)
      fail(kind::kSignedZero, "a bitcast shows the sign of a zero that was computed");
    const Word word = decode(encode(value.words[i], from), to);
    if (isFloat(to) && realOf(word) != 0 && !FloatType::of(to).holdsNormal(realOf(word)))
      fail(kind::kSpecialFloat, "a bitcast of {} gives {}, which is no normal {}",
           show(value.words[i], from), realOf(word), nameOf(to));
    value.words[i] = word;
  });
  value.notes.clear();
}

}  // namespace tilefuzz::oracle
