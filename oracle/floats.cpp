#include "oracle/floats.h"

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>

#include "oracle/float_sum.h"
#include "oracle/violation.h"

namespace tilefuzz::oracle {
namespace {

using ir::Op;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// A result in double precision, and what is missing from it.
struct Split {
  double value;
  double error;

  [[nodiscard]] Interval range() const {
    return {error < 0 ? std::nextafter(value, -kInfinity) : value,
            error > 0 ? std::nextafter(value, kInfinity) : value};
  }
};

// Knuth's two-sum.
Split splitSum(double x, double y) {
  const double sum = x + y;
  const double fromY = sum - x;
  return {sum, (x - (sum - fromY)) + (y - fromY)};
}

Split splitProduct(double x, double y) {
  const double product = x * y;
  // Down here the error itself underflows, so assume that there is one.
  constexpr double kTiny = 0x1p-960;
  if (std::abs(product) < kTiny && x != 0 && y != 0) return {product, product == 0 ? x : product};
  return {product, std::fma(x, y, -product)};
}

Interval hull(Interval a, Interval b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }

Interval withRounding(Interval range, const FloatType& type) {
  return hull(range, {type.round(range.low), type.round(range.high)});
}

// The hull of an operation that is monotonic in each operand.
template <class Function>
Interval overCorners(Interval x, Interval y, Function function) {
  return hull(hull(function(x.low, y.low), function(x.low, y.high)),
              hull(function(x.high, y.low), function(x.high, y.high)));
}

Accuracy accuracyOf(const Lane& x, const Lane& y) {
  return std::max(x.note.accuracy, y.note.accuracy);
}

void requireNotSpecial(const Lane& x) {
  if (x.note.accuracy == Accuracy::Special)
    fail(kind::kSpecialFloat, "{} is a NaN or subnormal, which may only be moved", x.real());
}

// PTX documents at most 2 units in the last place for its approximate f32 instructions, and about
// 1 for the 16-bit ones. Twice that leaves room for a product with a reciprocal.
Lane approximate(double value, Interval range, const FloatType& type) {
  const double units = byteSize(type.element()) >= 4 ? 4 : 2;
  const double error = units / static_cast<double>(Word{1} << (type.precision() - 1));
  return roundResult(
      value, {range.low - std::abs(range.low) * error, range.high + std::abs(range.high) * error},
      Accuracy::Bounded, type);
}

Lane negated(Lane x) {
  x.word = wordOf(-x.real());
  x.note.range = {-x.note.range.high, -x.note.range.low};
  return x;
}

Lane absolute(const Lane& x) {
  const auto [low, high] = x.range();
  return {
      wordOf(std::abs(x.real())),
      {.range = {std::max({low, -high, 0.0}), std::max(-low, high)}, .accuracy = x.note.accuracy}};
}

Interval whenFused(const Lane& x) {
  return x.note.product == Product::None ? x.range() : x.note.range;
}

Lane add(const Lane& x, const Lane& y, const FloatType& type) {
  if (x.note.terms != 0 || y.note.terms != 0) {
    FloatSum sum;
    sum.add(x);
    sum.add(y);
    return sum.result(type);
  }
  const Interval range = {splitSum(x.range().low, y.range().low).range().low,
                          splitSum(x.range().high, y.range().high).range().high};
  Lane sum = roundResult(x.real() + y.real(), range, accuracyOf(x, y), type);
  const Interval a = whenFused(x);
  const Interval b = whenFused(y);
  if (sum.note.isBlank() && (a.low != a.high || b.low != b.high))
    sum.note = {.range = {a.low + b.low, a.high + b.high}, .product = Product::Wide};
  return sum;
}

Lane multiply(const Lane& x, const Lane& y, const FloatType& type) {
  // A compiler drops such a factor, and a sum then still has its terms, and a product its range.
  for (const auto& [factor, other] : {std::tie(x, y), std::tie(y, x)})
    if ((other.note.terms != 0 || other.note.product != Product::None) && factor.note.isBlank() &&
        std::abs(factor.real()) == 1)
      return factor.real() > 0 ? other : negated(other);
  const Interval range = overCorners(x.range(), y.range(),
                                     [](double a, double b) { return splitProduct(a, b).range(); });
  const double product = x.real() * y.real();
  if (product == 0 && x.real() != 0 && y.real() != 0)
    fail(kind::kSpecialFloat, "{} * {} underflows", x.real(), y.real());
  return roundResult(product, range, accuracyOf(x, y), type);
}

Lane divide(const Lane& x, const Lane& y, const FloatType& type) {
  if (y.real() == 0) fail(kind::kDivisionByZero, "{} is divided by zero", x.real());
  if (y.range().low <= 0 && y.range().high >= 0)
    fail(kind::kDivisionByZero, "the divisor {} may be zero, within its error bound", y.real());
  const double quotient = x.real() / y.real();
  if (quotient == 0 && x.real() != 0)
    fail(kind::kSpecialFloat, "{} / {} underflows", x.real(), y.real());
  Interval range =
      overCorners(x.range(), y.range(), [](double a, double b) { return Interval{a / b, a / b}; });
  // div.approx flushes the reciprocal of such a divisor to zero.
  if (byteSize(type.element()) < 8 && std::abs(y.real()) > 0x1p126) range = hull(range, {});
  return approximate(quotient, range, type);
}

// Rounding keeps order, so the choice is the same with extra precision.
Lane extreme(Op op, const Lane& x, const Lane& y) {
  requireNotSpecial(x);
  requireNotSpecial(y);
  const auto choose = [&](double a, double b) {
    return op == Op::Min ? std::min(a, b) : std::max(a, b);
  };
  const Interval range = {choose(x.range().low, y.range().low),
                          choose(x.range().high, y.range().high)};
  const bool settled = accuracyOf(x, y) == Accuracy::Rounded && range.low == range.high;
  return {wordOf(choose(x.real(), y.real())),
          {.range = range, .accuracy = settled ? Accuracy::Exact : accuracyOf(x, y)}};
}

bool holds(Op comparison, double x, double y) {
  switch (comparison) {
    case Op::Eq: return x == y;
    case Op::Ne: return x != y;
    case Op::Lt: return x < y;
    case Op::Le: return x <= y;
    case Op::Gt: return x > y;
    case Op::Ge: return x >= y;
    default: std::unreachable();
  }
}

Lane compare(Op op, const Lane& x, const Lane& y) {
  requireDecisive(x);
  requireDecisive(y);
  const bool result = holds(op, x.real(), y.real());
  const Interval a = x.range();
  const Interval b = y.range();
  const bool overlap = a.low <= b.high && b.low <= a.high;
  const bool isEquality = ir::infoOf(op).rule == ir::Rule::Equality;
  if (holds(op, a.low, b.high) != result || holds(op, a.high, b.low) != result ||
      (isEquality && overlap && accuracyOf(x, y) != Accuracy::Exact))
    fail(kind::kExtraPrecision, "{} {} {} depends on whether a rounded operand has extra precision",
         x.real(), ir::infoOf(op).spelling, y.real());
  return {result};
}

Lane unary(Op op, const FloatType& type, const Lane& x) {
  requireOrdinary(x);
  const auto [low, high] = x.range();
  switch (op) {
    case Op::Neg: return negated(x);
    case Op::Abs: return absolute(x);
    case Op::Sqrt:
      if (low < 0) fail(kind::kSpecialFloat, "the square root of {} is a NaN", low);
      return approximate(std::sqrt(x.real()), {std::sqrt(low), std::sqrt(high)}, type);
    case Op::Exp2: {
      const double power = std::exp2(x.real());
      if (power == 0) fail(kind::kSpecialFloat, "exp2({}) underflows", x.real());
      return approximate(
          power, low == high ? Interval{power, power} : Interval{std::exp2(low), std::exp2(high)},
          type);
    }
    default: std::unreachable();
  }
}

// Takes each lane whose result is exact, and leaves the others to the full rules.
template <class Function>
void whereExact(Op op, const FloatType& type, Value& left, const Value& right, Function function) {
  forEachLane(left.size(), [&](size_t i) {
    if (left.note(i).isBlank() && right.note(i).isBlank()) {
      const auto [value, error] = function(realOf(left.words[i]), realOf(right.words[i]));
      if (error == 0 && (type.holdsNormal(value) || value == 0)) {
        left.words[i] = wordOf(value);
        return;
      }
    }
    left.set(i, floatBinary(op, type, left[i], right[i]));
  });
}

}  // namespace

void noteProducts(Value& product) {
  const FloatType& coarsest = FloatType::of(ElementType::BF16);
  for (size_t i = 0; i < product.size(); ++i) {
    Lane lane = product[i];
    if (!lane.note.isBlank() || lane.real() == 0 || coarsest.holdsNormal(lane.real())) continue;
    lane.note = {.range = lane.range(), .product = Product::Wide};
    product.set(i, lane);
  }
}

Lane asTerm(Lane x) {
  if (x.note.product == Product::Narrowed && x.note.range.low != x.note.range.high)
    x.note.accuracy = Accuracy::Rounded;
  return x;
}

void requireOrdinary(const Lane& x) {
  requireNotSpecial(x);
  if (std::isinf(x.real()))
    fail(kind::kSpecialFloat, "{} may only be moved, compared, selected or given to min and max",
         x.real());
}

void requireDecisive(const Lane& x) {
  requireNotSpecial(x);
  if (x.note.accuracy == Accuracy::Bounded)
    fail(kind::kInexactUse, "{} has an error bound, so it may not decide a bool or an integer",
         x.real());
}

Interval throughWiderTypes(Interval range, const FloatType& type, int bytes) {
  for (const ElementType wider : {ElementType::F32, ElementType::F16, ElementType::BF16})
    if (byteSize(wider) > byteSize(type.element()) && byteSize(wider) < bytes)
      range = withRounding(range, FloatType::of(wider));
  return range;
}

Lane roundResult(double value, Interval range, Accuracy operands, const FloatType& type) {
  const double rounded = type.round(value);
  if (!(std::abs(rounded) <= type.largest()))
    fail(kind::kSpecialFloat, "the result {} is not finite in {}", value, type.name());
  if (value != 0 && std::abs(value) < type.leastNormal())
    fail(kind::kSpecialFloat, "the result {} is subnormal in {}", value, type.name());

  range = throughWiderTypes(range, type);
  if (operands == Accuracy::Rounded && type.round(range.low) != type.round(range.high))
    fail(kind::kExtraPrecision,
         "the result is {} or {} in {}, as a rounded operand is fused or has extra precision",
         type.round(range.low), type.round(range.high), type.name());
  range = withRounding(range, type);
  if (operands != Accuracy::Bounded) {
    if (range.low == range.high) return {wordOf(rounded)};
    return {wordOf(rounded), {.range = range, .accuracy = Accuracy::Rounded}};
  }

  if (std::max(-range.low, range.high) > type.largest())
    fail(kind::kSpecialFloat, "the result {} may overflow {}, within its error bound", value,
         type.name());
  // A subnormal may be flushed.
  if (range.low < type.leastNormal() && range.high > -type.leastNormal()) range = hull(range, {});
  return {wordOf(rounded), {.range = range, .accuracy = Accuracy::Bounded}};
}

void floatUnary(Op op, const FloatType& type, Value& value) {
  forEachLane(value.size(), [&](size_t i) {
    const double x = realOf(value.words[i]);
    if ((op == Op::Neg || op == Op::Abs) && value.notes.empty() && !std::isinf(x))
      value.words[i] = wordOf(op == Op::Neg ? -x : std::abs(x));
    else
      value.set(i, unary(op, type, value[i]));
  });
}

Lane floatBinary(Op op, const FloatType& type, const Lane& x, const Lane& y) {
  if (op == Op::Min || op == Op::Max) return extreme(op, x, y);
  if (ir::infoOf(op).rule != ir::Rule::Numeric2) return compare(op, x, y);
  requireOrdinary(x);
  requireOrdinary(y);
  switch (op) {
    case Op::Add: return add(asTerm(x), asTerm(y), type);
    case Op::Sub: return add(asTerm(x), negated(asTerm(y)), type);
    case Op::Mul: return multiply(x, y, type);
    case Op::Div: return divide(x, y, type);
    default: std::unreachable();
  }
}

void floatBinary(Op op, const FloatType& type, Value& left, const Value& right) {
  const auto exact = [&](auto function) { whereExact(op, type, left, right, function); };
  switch (op) {
    case Op::Add: return exact([](double x, double y) { return splitSum(x, y); });
    case Op::Sub: return exact([](double x, double y) { return splitSum(x, -y); });
    case Op::Min: return exact([](double x, double y) { return Split{std::min(x, y), 0}; });
    case Op::Max: return exact([](double x, double y) { return Split{std::max(x, y), 0}; });
    case Op::Mul:
      if (type.element() == ElementType::F64) return exact(splitProduct);
      return exact([](double x, double y) { return Split{x * y, 0}; });
    default: break;
  }
  if (op != Op::Div && left.notes.empty() && right.notes.empty()) {
    for (size_t i = 0; i < left.size(); ++i)
      left.words[i] = holds(op, realOf(left.words[i]), realOf(right.words[i]));
    return;
  }
  forEachLane(left.size(),
              [&](size_t i) { left.set(i, floatBinary(op, type, left[i], right[i])); });
  if (op != Op::Div) left.notes.clear();
}

}  // namespace tilefuzz::oracle
