// Floating-point arithmetic. An approximate instruction gives the nearest result, which is within
// any documented error.
#include <cmath>

#include "executor/sim/instructions/compute.h"
#include "executor/sim/instructions/float_format.h"
#include "executor/sim/instructions/instructions.h"
#include "executor/sim/instructions/plumbing.h"

namespace tilefuzz::executor::sim {
namespace {

enum class Arithmetic : uint8_t { Add, Subtract, Multiply, Fuse, Divide, Reciprocal, SquareRoot };

// Emits `function`, which takes three doubles, for values of any format.
template <class Function>
void emitInFormat(Decoder& d, const Wiring& wires, const FloatFormat& format, Function function) {
  withWord(wires.result.bits, [&]<class T>(T) {
    laneByLane(d, Flow::Any, wires, [format, function](T a, T b, T c) -> T {
      return format.encode(function(format.decode(a), format.decode(b), format.decode(c)));
    });
  });
}

Wiring wire(Decoder& d, Type type, int inputs) {
  if (inputs == 1) return d.wiring(type, {type});
  return inputs == 2 ? d.wiring(type, {type, type}) : d.wiring(type, {type, type, type});
}

FloatFormat formatOf(Decoder& d, Type type) {
  FloatFormat format(elementOf(type));
  format.flushesSubnormals = d.accept("ftz");
  return format;
}

double evaluate(Arithmetic kind, double a, double b, double c) {
  switch (kind) {
    case Arithmetic::Add: return a + b;
    case Arithmetic::Subtract: return a - b;
    case Arithmetic::Multiply: return a * b;
    case Arithmetic::Fuse: return std::fma(a, b, c);
    case Arithmetic::Divide: return a / b;
    case Arithmetic::Reciprocal: return 1 / a;
    case Arithmetic::SquareRoot: return std::sqrt(a);
  }
  std::unreachable();
}

double evaluateF64(Arithmetic kind, Rounding rounding, double a, double b, double c) {
  const RoundingScope scope(rounding);
  const volatile double first = a;
  const volatile double result = evaluate(kind, first, b, c);
  return kind <= Arithmetic::Fuse ? withPreferredNaN(result, a, b, c) : result;
}

// A product of such values is exact. A quotient or a root is exact, or too far from any value of
// their type for its own rounding to matter.
double evaluateNarrow(Arithmetic kind, Rounding rounding, double a, double b, double c) {
  switch (kind) {
    case Arithmetic::Add: return fusedToOdd(a, 1, b, rounding);
    case Arithmetic::Subtract: return fusedToOdd(a, 1, -b, rounding);
    case Arithmetic::Fuse: return fusedToOdd(a, b, c, rounding);
    default: return evaluate(kind, a, b, c);
  }
}

// Returns false if there is no native form.
template <class N>
bool emitNative(Decoder& d, Arithmetic kind, const Wiring& wires) {
  using Bits = typename N::Bits;
  constexpr bool kIsHalf = std::is_same_v<N, NativeF16> || std::is_same_v<N, NativeBF16>;
  const auto emit = [&](auto function) {
    vectorised(d, Flow::Any, wires, [function](Bits a, Bits b, Bits c) {
      const auto result = function(N::load(a), N::load(b), N::load(c));
      if constexpr (std::is_same_v<N, NativeF64>)
        return N::store(withPreferredNaN(result, a, b, c));
      else
        return N::store(result);
    });
    return true;
  };
  if (kind == Arithmetic::Add) return emit([](auto a, auto b, auto) { return a + b; });
  if (kind == Arithmetic::Subtract) return emit([](auto a, auto b, auto) { return a - b; });
  if (kind == Arithmetic::Multiply) return emit([](auto a, auto b, auto) { return a * b; });
  if constexpr (!kIsHalf) {
    if (kind == Arithmetic::Fuse)
      return emit([](auto a, auto b, auto c) { return std::fma(a, b, c); });
  }
  if constexpr (std::is_same_v<N, NativeF32>) {
    if (kind == Arithmetic::Divide) return emit([](auto a, auto b, auto) { return a / b; });
  }
  return false;
}

void emitArithmetic(Decoder& d, Arithmetic kind, Type type, const FloatFormat& format,
                    const Wiring& wires) {
  bool done = false;
  if (format.rounding == Rounding::NearestEven && !format.flushesSubnormals &&
      !format.clampsToUnit && !format.clampsAtZero)
    withNative(type, [&]<class N>(N) { done = emitNative<N>(d, kind, wires); });
  if (done) return;
  const auto function = type == Type::F64 ? evaluateF64 : evaluateNarrow;
  emitInFormat(d, wires, format, [=, rounding = format.rounding](double a, double b, double c) {
    return function(kind, rounding, a, b, c);
  });
}

// It multiplies by the reciprocal, which is flushed to 0 for a divisor above 2^126.
void decodeApproximateDivide(Decoder& d) {
  const Type type = d.type({Type::F32});
  emitInFormat(d, wire(d, type, 2), formatOf(d, type), [](double a, double b, double) {
    return std::fabs(b) > 0x1p126 ? a * std::copysign(0.0, b) : a / b;
  });
}

// The approximations for f64 with `.ftz` read the upper word only.
Wiring withUpperWordOnly(Decoder& d, Wiring wires) {
  const Operand upper = d.temporary(64);
  combine(d, Logic::And, upper, wires.inputs[0], d.constant(~lowBits(32), 64));
  wires.inputs[0] = upper;
  return wires;
}

template <Arithmetic Kind, int Inputs>
void decodeArithmetic(Decoder& d) {
  constexpr bool kHasHalfForms = Kind <= Arithmetic::Fuse;
  const bool isApproximate = !kHasHalfForms && d.accept("approx");
  if (Kind == Arithmetic::Divide && isApproximate) return decodeApproximateDivide(d);
  const Type type = d.type(kHasHalfForms ? kFloats | kHalves : kFloats);
  FloatFormat format = formatOf(d, type);
  if (!isApproximate && !(Kind == Arithmetic::Divide && d.accept("full")))
    format.rounding = acceptRounding(d);
  format.clampsToUnit = kHasHalfForms && d.accept("sat");
  format.clampsAtZero = Kind == Arithmetic::Fuse && d.accept("relu");
  Wiring whole = wire(d, type, Inputs);
  if (isApproximate && type == Type::F64) whole = withUpperWordOnly(d, whole);
  forEachElement(d, type, whole, [&](const Wiring& wires) {
    emitArithmetic(d, Kind, elementOf(type), format, wires);
  });
}

void decodeApproximate(Decoder& d, TypeSet types, double (*function)(double)) {
  d.expect("approx");
  const Type type = d.type(types);
  const FloatFormat format = formatOf(d, type);
  Wiring whole = wire(d, type, 1);
  if (type == Type::F64 && format.flushesSubnormals) whole = withUpperWordOnly(d, whole);
  forEachElement(d, type, whole, [&](const Wiring& wires) {
    emitInFormat(d, wires, format, [function](double a, double, double) { return function(a); });
  });
}

// The hardware cuts a subnormal f16 result off, which is outside the documented error.
double exp2ForF16(double a) {
  const double exact = std::exp2(a);
  return exact < 0x1p-14 ? std::floor(exact * 0x1p24) * 0x1p-24 : exact;
}

void decodePowerOfTwo(Decoder& d) {
  const bool isF16 = elementOf(d.peekType().value_or(Type::F32)) == Type::F16;
  decodeApproximate(d, kHalves | TypeSet{Type::F32},
                    isF16 ? exp2ForF16 : static_cast<double (*)(double)>(::exp2));
}

// `neg` and `abs`.
void decodeSignChange(Decoder& d) {
  const Type type = d.type(kFloats | kHalves);
  const FloatFormat format = formatOf(d, type);
  const bool negates = d.is("neg");
  forEachElement(d, type, wire(d, type, 1), [&](const Wiring& wires) {
    emitInFormat(d, wires, format, [negates](double a, double, double) {
      return std::isnan(a) ? a : negates ? -a : std::fabs(a);
    });
  });
}

void decodeCopySign(Decoder& d) {
  const Type type = d.type(kFloats);
  const Wiring wires = wire(d, type, 2);
  withWord(bitWidth(type), [&]<class T>(T) {
    vectorised(d, Flow::Bitwise, wires, [](T sign, T size) {
      constexpr T kSign = T{1} << (8 * sizeof(T) - 1);
      return (sign & kSign) | (size & ~kSign);
    });
  });
}

// A NaN loses to a number unless it spreads, and -0 is below +0.
template <class T>
T extreme(T a, T b, bool wantsMax, bool spreadsNaN) {
  const bool aIsGreater = a > b || (a == b && std::signbit(b));
  const bool takesA =
      std::isnan(a) || std::isnan(b) ? std::isnan(a) == spreadsNaN : aIsGreater == wantsMax;
  return takesA ? a : b;
}

// `min` and `max`.
void decodeExtreme(Decoder& d) {
  if (d.operandCount() > 3) d.unsupported();
  const Type type = d.type(kFloats | kHalves);
  const FloatFormat format = formatOf(d, type);
  const bool wantsMax = d.is("max");
  const bool spreadsNaN = d.accept("NaN");
  const bool xorsSigns = d.accept("xorsign");
  if (xorsSigns) d.expect("abs");
  forEachElement(d, type, wire(d, type, 2), [&](const Wiring& wires) {
    if (xorsSigns || format.flushesSubnormals) {
      emitInFormat(d, wires, format, [=](double a, double b, double) {
        if (!xorsSigns) return extreme(a, b, wantsMax, spreadsNaN);
        const double size = extreme(std::fabs(a), std::fabs(b), wantsMax, spreadsNaN);
        return std::signbit(a) != std::signbit(b) ? -size : size;
      });
      return;
    }
    withNative(elementOf(type), [&]<class N>(N) {
      vectorised(d, Flow::Any, wires, [=](typename N::Bits a, typename N::Bits b) {
        return N::store(extreme(N::load(a), N::load(b), wantsMax, spreadsNaN));
      });
    });
  });
}

void decodeClassify(Decoder& d) {
  enum Class : uint8_t { Normal = 1, Subnormal = 2, Infinite = 4, NotANumber = 8 };
  // Zero counts as normal.
  constexpr std::array kWanted = std::to_array<int>(
      {Normal | Subnormal, Infinite, Normal | Subnormal | Infinite, NotANumber, Normal, Subnormal});
  const int wanted =
      kWanted[d.expectOneOf({"finite", "infinite", "number", "notanumber", "normal", "subnormal"})];
  const Type type = d.type(kFloats);
  const Wiring wires = d.wiring(Type::Pred, {type});
  withWord(bitWidth(type), [&]<class T>(T) {
    laneByLane(d, Flow::Any, wires, [wanted, format = FloatFormat(type)](T a) {
      const uint64_t size = a & (format.signBit() - 1);
      if (size > format.largest())
        return (wanted & (size == format.largest() + 1 ? Infinite : NotANumber)) != 0;
      return (wanted & (size != 0 && size >> format.fractionBits == 0 ? Subnormal : Normal)) != 0;
    });
  });
}

constexpr TypeSet kF32 = {Type::F32};

}  // namespace

std::span<const Opcode> floatOpcodes() {
  using enum Arithmetic;
  static constexpr auto kOpcodes = std::to_array<Opcode>(
      {{"add", decodeArithmetic<Add, 2>},
       {"sub", decodeArithmetic<Subtract, 2>},
       {"mul", decodeArithmetic<Multiply, 2>},
       {"fma", decodeArithmetic<Fuse, 3>},
       {"mad", decodeArithmetic<Fuse, 3>},
       {"div", decodeArithmetic<Divide, 2>},
       {"rcp", decodeArithmetic<Reciprocal, 1>},
       {"sqrt", decodeArithmetic<SquareRoot, 1>},
       {"neg", decodeSignChange},
       {"abs", decodeSignChange},
       {"copysign", decodeCopySign},
       {"min", decodeExtreme},
       {"max", decodeExtreme},
       {"testp", decodeClassify},
       {"rsqrt",
        [](Decoder& d) {
          decodeApproximate(d, kFloats, [](double a) { return 1 / std::sqrt(a); });
        }},
       {"sin", [](Decoder& d) { decodeApproximate(d, kF32, ::sin); }},
       {"cos", [](Decoder& d) { decodeApproximate(d, kF32, ::cos); }},
       {"lg2", [](Decoder& d) { decodeApproximate(d, kF32, ::log2); }},
       {"ex2", decodePowerOfTwo},
       {"tanh", [](Decoder& d) { decodeApproximate(d, kF32 | kHalves, ::tanh); }}});
  return kOpcodes;
}

}  // namespace tilefuzz::executor::sim
