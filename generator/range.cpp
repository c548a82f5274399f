#include "generator/range.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tilefuzz::generator {
namespace {

using ir::Op;
using enum ElementType;

constexpr int kTf32Precision = 11;
constexpr int kNarrowDotPrecision = 13;
// Within this, `exp2` is normal in every type that has it.
constexpr double kLargestExponent = 12;

double twoTo(double exponent) { return std::ldexp(1.0, static_cast<int>(exponent)); }

int exponentBias(ElementType element) { return (1 << (floatFormat(element).exponentBits - 1)) - 1; }

double smallestNormal(ElementType element) { return twoTo(1 - exponentBias(element)); }

bool hasPrecision(const Range& range, int bits) {
  return range.isExact() && range.magnitude() <= twoTo(bits) * range.grain;
}

std::optional<Range> ifFits(const Range& range, ElementType element) {
  return fits(range, element) ? std::optional(range) : std::nullopt;
}

std::optional<Range> wrappedOrFitted(const Range& range, ElementType element) {
  return isUnsigned(element) && !fits(range, element) ? Range::whole(element)
                                                      : ifFits(range, element);
}

// For a function that is monotonic in each operand.
template <class Function>
Range corners(const Range& a, const Range& b, double grain, Function function) {
  const auto [lo, hi] = std::minmax(
      {function(a.lo, b.lo), function(a.lo, b.hi), function(a.hi, b.lo), function(a.hi, b.hi)});
  return {lo, hi, grain};
}

Range product(const Range& a, const Range& b) {
  return corners(a, b, a.grain * b.grain, [](double x, double y) { return x * y; });
}

// The least power of two that is above the value.
double powerAbove(double value) { return value < 1 ? 1 : twoTo(std::ilogb(value) + 1); }

Range bitwise(Op op, const Range& a, const Range& b) {
  if (op == Op::And && (a.lo >= 0 || b.lo >= 0))
    return {0, std::min(a.lo >= 0 ? a.hi : b.hi, b.lo >= 0 ? b.hi : a.hi)};
  const double limit = powerAbove(std::max({a.hi, b.hi, -a.lo - 1, -b.lo - 1}));
  if (a.lo < 0 || b.lo < 0) return {-limit, limit - 1};
  return {op == Op::Or ? std::max(a.lo, b.lo) : 0, std::min(limit - 1, a.hi + b.hi)};
}

std::optional<Range> quotient(Op op, const Range& a, const Range& b, ElementType element) {
  if (b.contains(0)) return std::nullopt;
  if (isFloat(element)) {
    if (byteSize(element) == 1) return std::nullopt;
    return ifFits(corners(a, b, 0, [](double x, double y) { return x / y; }), element);
  }
  if (b.contains(-1) && a.lo <= Range::whole(element).lo) return std::nullopt;
  const double below = b.magnitude() - 1;
  if (op == Op::FloorMod) return b.lo > 0 ? Range{0, below} : Range{-below, 0};
  if (op == Op::Rem) return Range{std::clamp(a.lo, -below, 0.0), std::clamp(a.hi, 0.0, below)};
  return corners(a, b, 1, [op](double x, double y) {
    if (op == Op::Div) return std::trunc(x / y);
    return op == Op::FloorDiv ? std::floor(x / y) : std::ceil(x / y);
  });
}

std::optional<Range> shifted(Op op, const Range& a, const Range& count, ElementType element) {
  if (count.lo < 0 || count.hi >= bitWidth(element)) return std::nullopt;
  const Range factor{twoTo(count.lo), twoTo(count.hi)};
  if (op == Op::Shl) return wrappedOrFitted(product(a, factor), element);
  return corners(a, factor, 1, [](double x, double y) { return std::floor(x / y); });
}

Range truth(bool always, bool never) { return {always ? 1.0 : 0.0, never ? 0.0 : 1.0}; }

std::optional<Range> compared(Op op, const Range& a, const Range& b) {
  if (!a.isExact() || !b.isExact()) return std::nullopt;
  // The ends of such ranges are too inexact to decide anything.
  if (std::min(a.magnitude(), b.magnitude()) > exactLimit(F64)) return truth(false, false);
  const bool same = a.isPoint() && b.isPoint() && a.lo == b.lo;
  const bool apart = a.hi < b.lo || b.hi < a.lo;
  switch (op) {
    case Op::Eq: return truth(same, apart);
    case Op::Ne: return truth(apart, same);
    case Op::Lt: return truth(a.hi < b.lo, a.lo >= b.hi);
    case Op::Le: return truth(a.hi <= b.lo, a.lo > b.hi);
    case Op::Gt: return compared(Op::Lt, b, a);
    default: return compared(Op::Le, b, a);
  }
}

// A cast may round only if the value is exact in each type that a compiler might go through.
std::optional<Range> rounded(const Range& a, ElementType to) {
  const bool exactOnTheWay = byteSize(to) == 1   ? fits(a, F16) && fits(a, BF16)
                             : byteSize(to) == 2 ? fits(a, to == BF16 ? F16 : F32)
                                                 : fits(a, F64);
  const double error = std::ceil(a.magnitude() / exactLimit(to));
  const Range result{a.lo - (a.lo == 0 ? 0 : error), a.hi + error, a.grain};
  if (!exactOnTheWay || a.grain < smallestNormal(to)) return std::nullopt;
  return result.magnitude() <= floatFormat(to).largest ? std::optional(result) : std::nullopt;
}

}  // namespace

Range Range::point(double value) {
  Range result{value, value};
  while (std::isfinite(value) && std::fmod(value, result.grain) != 0) result.grain /= 2;
  return result;
}

Range Range::whole(ElementType element) {
  if (!isFloat(element))
    return {static_cast<double>(lowest(element)), static_cast<double>(highest(element))};
  const double largest = floatFormat(element).largest;
  return {-largest, largest, smallestNormal(element)};
}

bool Range::contains(const Range& other) const {
  return lo <= other.lo && other.hi <= hi && grain <= other.grain;
}

double Range::magnitude() const { return std::max(std::abs(lo), std::abs(hi)); }

Range hull(const Range& a, const Range& b) {
  return {std::min(a.lo, b.lo), std::max(a.hi, b.hi), std::min(a.grain, b.grain)};
}

Range totals(const Range& term, int64_t count) {
  const auto n = static_cast<double>(count);
  return hull(term, {term.lo * n, term.hi * n, term.grain});
}

double exactLimit(ElementType element) {
  if (isFloat(element)) return twoTo(floatFormat(element).fractionBits + 1);
  return std::min(static_cast<double>(highest(element)), 0x1p62);
}

bool fits(const Range& range, ElementType element) {
  if (!isFloat(element))
    return range.hi <= exactLimit(element) &&
           range.lo >= std::max(static_cast<double>(lowest(element)), -0x1p62);
  const FloatFormat format = floatFormat(element);
  if (!range.isExact()) return byteSize(element) > 1 && range.magnitude() <= format.largest / 2;
  return range.grain >= smallestNormal(element) && hasPrecision(range, format.fractionBits + 1);
}

std::optional<Range> unaryRange(Op op, const Range& a, ElementType element) {
  switch (op) {
    case Op::Neg: return wrappedOrFitted({-a.hi, -a.lo, a.grain}, element);
    case Op::Not: return Range{1 - a.hi, 1 - a.lo};
    case Op::BitNot: return isSigned(element) ? Range{-a.hi - 1, -a.lo - 1} : Range::whole(element);
    case Op::Abs: return ifFits({std::max({a.lo, -a.hi, 0.0}), a.magnitude(), a.grain}, element);
    case Op::Sqrt:
      if (a.lo < (a.isExact() ? 0 : 1)) return std::nullopt;
      return ifFits({std::floor(std::sqrt(a.lo)), std::ceil(std::sqrt(a.hi)), 0}, element);
    case Op::Exp2:
      if (a.magnitude() > kLargestExponent) return std::nullopt;
      return ifFits({twoTo(std::floor(a.lo)), twoTo(std::ceil(a.hi)), 0}, element);
    default: std::unreachable();
  }
}

std::optional<Range> binaryRange(Op op, const Range& a, const Range& b, ElementType element) {
  const double grain = std::min(a.grain, b.grain);
  if (op == Op::Min || op == Op::LogicalAnd)
    return Range{std::min(a.lo, b.lo), std::min(a.hi, b.hi), grain};
  if (op == Op::Max || op == Op::LogicalOr)
    return Range{std::max(a.lo, b.lo), std::max(a.hi, b.hi), grain};
  const ir::Rule rule = ir::infoOf(op).rule;
  if (rule == ir::Rule::Equality || rule == ir::Rule::Order) return compared(op, a, b);
  if (std::isinf(a.magnitude()) || std::isinf(b.magnitude())) return std::nullopt;
  if (rule == ir::Rule::Bitwise) return bitwise(op, a, b);
  if (rule == ir::Rule::Shift) return shifted(op, a, b, element);
  if (op == Op::Add) return wrappedOrFitted({a.lo + b.lo, a.hi + b.hi, grain}, element);
  if (op == Op::Sub) return wrappedOrFitted({a.lo - b.hi, a.hi - b.lo, grain}, element);
  if (op == Op::Mul) return wrappedOrFitted(product(a, b), element);
  return quotient(op, a, b, element);
}

std::optional<Range> castRange(const Range& a, ElementType from, ElementType to) {
  if (isFloat(to)) return fits(a, to) ? a : a.isExact() ? rounded(a, to) : std::nullopt;
  if (to == Bool) return compared(Op::Ne, a, {});
  if (!isFloat(from)) return fits(a, to) ? a : Range::whole(to);
  if (!a.isExact() || (isUnsigned(to) && a.lo < 0)) return std::nullopt;
  return ifFits({std::trunc(a.lo), std::trunc(a.hi)}, to);
}

std::optional<Range> bitcastRange(const Range& a, ElementType from, ElementType to) {
  if (!isFloat(from) && !isFloat(to)) return castRange(a, from, to);
  if (isFloat(from)) {
    if (isFloat(to) || !a.isExact() || a.contains(0)) return std::nullopt;
    return Range::whole(to);
  }
  // Bits are known to be a number only if they are those of an integer with no fraction bits left.
  const int fractionBits = floatFormat(to).fractionBits;
  const double unit = twoTo(fractionBits);
  const double first = (exponentBias(to) + fractionBits) * unit;
  if (to == F64 || a.lo < first || a.hi >= first + unit) return std::nullopt;
  return Range{a.lo - first + unit, a.hi - first + unit};
}

std::optional<Range> sumRange(const Range& term, int64_t count, ElementType element) {
  return wrappedOrFitted(totals(term, count), element);
}

std::optional<Range> dotRange(const Range& a, const Range& b, int64_t depth, ElementType element) {
  if (std::isinf(a.magnitude()) || std::isinf(b.magnitude())) return std::nullopt;
  const Range total = totals(product(a, b), depth);
  if (!isFloat(element)) return ifFits(total, I32);
  if (element == F32 && !(hasPrecision(a, kTf32Precision) && hasPrecision(b, kTf32Precision)))
    return std::nullopt;
  if (byteSize(element) == 1 && !hasPrecision(total, kNarrowDotPrecision)) return std::nullopt;
  return total.isExact() ? ifFits(total, F32) : std::nullopt;
}

}  // namespace tilefuzz::generator
