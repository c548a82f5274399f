#include "oracle/float_sum.h"

#include "oracle/floats.h"
#include "oracle/violation.h"

namespace tilefuzz::oracle {
namespace {

// 2^exponent, within the normal doubles. std::ldexp would be most of the cost of a sum.
double powerOfTwo(int exponent) {
  constexpr int kBias = std::numeric_limits<double>::max_exponent - 1;
  return realOf(Word{std::clamp(exponent + kBias, 0, 2 * kBias + 1)}
                << (std::numeric_limits<double>::digits - 1));
}

}  // namespace

void FloatSum::add(const Lane& term) {
  if (term.note.accuracy == Accuracy::Special || std::isinf(term.real())) requireOrdinary(term);
  const Lane seen = asTerm(term);
  const Note& note = seen.note;
  const Interval bounds = seen.range();
  FloatSum part = {term.real(), bounds, std::max(-bounds.low, bounds.high), 1,
                   grainOf(term.real())};
  if (note.terms != 0)
    part = {term.real(), bounds, note.magnitudes, note.terms, note.grain, note.precision};
  part.accuracy = note.accuracy;
  add(part);
}

void FloatSum::add(const FloatSum& other) {
  value += other.value;
  range = {range.low + other.range.low, range.high + other.range.high};
  magnitudes += other.magnitudes;
  terms += other.terms;
  grain = std::min(grain, other.grain);
  precision = std::min(precision, other.precision);
  accuracy = std::max(accuracy, other.accuracy);
}

Lane FloatSum::result(const FloatType& type) const {
  const int bits = std::min(precision, type.precision());
  if (magnitudes > type.largest())
    fail(kind::kSpecialFloat, "terms whose magnitudes total {} may overflow {}", magnitudes,
         type.name());

  Lane sum = {wordOf(value)};
  if (accuracy == Accuracy::Bounded) {
    // A whole unit in the last place for each term, since tensor cores truncate.
    const double error = magnitudes * static_cast<double>(terms) * powerOfTwo(1 - bits);
    sum = roundResult(value, {range.low - error, range.high + error}, accuracy, type);
  } else if (accuracy == Accuracy::Rounded) {
    fail(kind::kExtraPrecision,
         "a sum has a rounded term, which may be fused or have extra precision");
  } else if (magnitudes >= powerOfTwo(grain + bits)) {
    fail(kind::kSumOrder,
         "a sum may depend on its order: its terms are multiples of 2^{}, and their magnitudes "
         "total {}, which is not below 2^{}",
         grain, magnitudes, grain + bits);
  } else if (powerOfTwo(grain) < type.leastNormal()) {
    fail(kind::kSpecialFloat, "a sum of multiples of 2^{} may pass through a subnormal {}", grain,
         type.name());
  }
  sum.note.magnitudes = magnitudes;
  sum.note.terms = static_cast<int32_t>(std::min<int64_t>(terms, INT32_MAX));
  sum.note.grain = static_cast<int16_t>(grain);
  sum.note.precision = static_cast<uint8_t>(bits);
  return sum;
}

}  // namespace tilefuzz::oracle
