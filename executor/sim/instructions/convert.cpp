// Conversions: `cvt`.
#include <algorithm>

#include "executor/sim/instructions/compute.h"
#include "executor/sim/instructions/float_format.h"
#include "executor/sim/instructions/instructions.h"
#include "executor/sim/instructions/plumbing.h"

namespace tilefuzz::executor::sim {
namespace {

constexpr TypeSet kAnyInteger = kIntegers | TypeSet{Type::U8, Type::S8};
constexpr TypeSet kScalarFloats = kFloats | TypeSet{Type::F16, Type::BF16};
constexpr TypeSet kPackedFloats = {Type::F16x2, Type::BF16x2, Type::E4M3x2, Type::E5M2x2};

struct IntegerFormat {
  explicit IntegerFormat(Type type) : bits(bitWidth(type)), hasSign(isSigned(type)) {}
  IntegerFormat(int width, bool withSign) : bits(width), hasSign(withSign) {}

  [[nodiscard]] __int128_t decode(uint64_t value) const {
    return hasSign ? __int128_t{signExtend(value, bits)} : __int128_t{value & lowBits(bits)};
  }
  [[nodiscard]] uint64_t saturate(__int128_t value) const {
    const __int128_t highest = lowBits(hasSign ? bits - 1 : bits);
    return static_cast<uint64_t>(
        std::clamp<__int128_t>(value, hasSign ? -highest - 1 : 0, highest));
  }

  int bits;
  bool hasSign;
};

// Emits a function from 64 bits to 64 bits, whatever the widths of the registers.
template <class Function>
void emitConversion(Decoder& d, const Wiring& wires, Function function) {
  withWord(wires.inputs[0].bits, [&]<class T>(T) {
    laneByLane(d, Flow::Any, wires, [function](T a) -> uint64_t { return function(a); });
  });
}

std::optional<Rounding> acceptIntegerRounding(Decoder& d) {
  const std::optional<int> choice = d.acceptOneOf({"rni", "rzi", "rmi", "rpi"});
  return choice ? std::optional(static_cast<Rounding>(*choice)) : std::nullopt;
}

double roundToInteger(double value, Rounding rounding) {
  switch (rounding) {
    case Rounding::Zero: return std::trunc(value);
    case Rounding::Down: return std::floor(value);
    case Rounding::Up: return std::ceil(value);
    default: return std::rint(value);
  }
}

// `.ftz` is about f32 alone.
FloatFormat formatOf(Type type, bool ftz) {
  FloatFormat format(type);
  format.flushesSubnormals = ftz && type == Type::F32;
  return format;
}

FloatFormat resultFormat(Decoder& d, Type type, bool ftz) {
  FloatFormat format = formatOf(type, ftz);
  format.rounding = acceptRounding(d);
  format.clampsToUnit = d.accept("sat");
  format.clampsAtZero = d.accept("relu");
  format.staysFinite = d.accept("satfinite");
  return format;
}

bool isPlain(const FloatFormat& format) {
  return format.rounding == Rounding::NearestEven && !format.flushesSubnormals &&
         !format.clampsToUnit && !format.clampsAtZero && !format.staysFinite;
}

void emitIntegerToInteger(Decoder& d, Type to, Type from, const Wiring& wires) {
  if (d.accept("sat")) {
    emitConversion(d, wires, [out = IntegerFormat(to), in = IntegerFormat(from)](uint64_t a) {
      return out.saturate(in.decode(a));
    });
  } else {
    extend(d, wires.result, wires.inputs[0], isSigned(from));
  }
}

void emitIntegerToFloat(Decoder& d, Type to, Type from, const Wiring& wires) {
  const FloatFormat out = resultFormat(d, to, d.accept("ftz"));
  if (isPlain(out) && to == Type::F32 && from == Type::S32) {
    vectorised(d, Flow::Any, wires, [](int32_t a) { return static_cast<float>(a); });
    return;
  }
  emitConversion(d, wires, [out, in = IntegerFormat(from)](uint64_t a) {
    __int128_t value = in.decode(a);
    if (out.clampsToUnit) value = std::clamp<__int128_t>(value, 0, 1);
    return out.encode(value < 0, static_cast<uint64_t>(value < 0 ? -value : value), 0);
  });
}

void emitFloatToInteger(Decoder& d, Type to, Type from, const Wiring& wires) {
  const std::optional<Rounding> rounding = acceptIntegerRounding(d);
  if (!rounding) d.unsupported();
  d.accept("sat");  // It always saturates.
  const IntegerFormat out(to);
  const uint64_t ifNaN = from == Type::F64 || out.bits == 64 ? uint64_t{1} << (out.bits - 1) : 0;
  emitConversion(d, wires, [=, in = formatOf(from, d.accept("ftz"))](uint64_t a) {
    const double value = roundToInteger(in.decode(a), *rounding);
    if (std::isnan(value)) return ifNaN;
    if (std::fabs(value) < 0x1p63) return out.saturate(static_cast<int64_t>(value));
    return out.saturate(static_cast<__int128_t>(std::clamp(value, -0x1p64, 0x1p64)));
  });
}

// A conversion between two scalar float types.
struct FloatConversion {
  FloatConversion(Decoder& d, Type toType, Type fromType)
      : to(toType),
        from(fromType),
        toInteger(acceptIntegerRounding(d)),
        ftz(d.accept("ftz")),
        in(formatOf(from, ftz && to != Type::F16)),
        out(resultFormat(d, to, ftz)) {
    out.keepsPayload = to == Type::F64 || from == Type::F64;
  }

  void emit(Decoder& d, const Wiring& wires) const {
    if (!toInteger && !ftz && isPlain(out) && emitNative(d, wires)) return;
    // tf32 sits in the top of its register.
    const int shift = to == Type::TF32 ? 13 : 0;
    emitConversion(d, wires, [*this, shift](uint64_t a) {
      // Flushing is a step of its own, which makes a NaN canonical.
      const double value = in.decode(in.flushesSubnormals ? in.encode(in.decode(a)) : a);
      return out.encode(toInteger ? roundToInteger(value, *toInteger) : value) << shift;
    });
  }

  bool emitNative(Decoder& d, const Wiring& wires) const {
    const auto convert = [&]<class To, class From>(To, From) {
      vectorised(d, Flow::Any, wires, [](uint32_t a) { return To::store(From::load(a)); });
      return true;
    };
    if (to == from && kFloats.contains(to)) {
      copy(d, wires.result, wires.inputs[0]);
      return true;
    }
    if (to == Type::F32 && from == Type::F16) return convert(NativeF32(), NativeF16());
    if (to == Type::F16 && from == Type::F32) return convert(NativeF16(), NativeF32());
    if (to == Type::BF16 && from == Type::F32) return convert(NativeBF16(), NativeF32());
    if (to != Type::F32 || from != Type::BF16) return false;
    vectorised(d, Flow::Bitwise, wires, [](uint32_t a) { return a << 16; });
    return true;
  }

  Type to;
  Type from;
  std::optional<Rounding> toInteger;
  bool ftz;
  FloatFormat in;
  FloatFormat out;
};

// The hardware has no instruction for this. ptxas works on the bits, also those of a NaN.
void emitNearestAwayTF32(Decoder& d, const Wiring& wires) {
  vectorised(d, Flow::Any, wires, [staysFinite = d.accept("satfinite")](uint32_t a) {
    constexpr uint32_t kUnit = 1U << 13;
    const auto isFinite = [](uint32_t bits) { return std::isfinite(std::bit_cast<float>(bits)); };
    const uint32_t rounded = (isFinite(a) ? a + kUnit / 2 : a) & -kUnit;
    return staysFinite && !isFinite(rounded) ? rounded - kUnit : rounded;
  });
}

// Of two f32, the first becomes the upper half.
void decodePackedFloats(Decoder& d, Type to, Type from) {
  const FloatConversion conversion(d, elementOf(to), elementOf(from));
  if (from != Type::F32) {
    if (!kPackedFloats.contains(from)) d.unsupported();
    forEachElement(d, to, d.wiring(to, {from}),
                   [&](const Wiring& wires) { conversion.emit(d, wires); });
    return;
  }
  const auto [result, inputs] = d.wiring(to, {from, from});
  const std::array halves = {d.temporary(result.bits / 2), d.temporary(result.bits / 2)};
  conversion.emit(d, {halves[0], {inputs[1]}});
  conversion.emit(d, {halves[1], {inputs[0]}});
  pack(d, result, halves);
}

// Saturates two integers and packs them, below what a third operand holds.
void decodePackedIntegers(Decoder& d) {
  d.expect("sat");
  const int choice = d.expectOneOf({"u2", "s2", "u4", "s4", "u8", "s8", "u16", "s16"});
  const IntegerFormat out(2 << choice / 2, choice % 2 == 1);
  d.expect("s32");
  Wiring wires = d.wiring(Type::U32, {Type::S32, Type::S32});
  wires.inputs[2] = out.bits < 16 ? d.source(3, d.type({Type::B32})) : d.constant(0);
  laneByLane(d, Flow::Any, wires, [out](int32_t a, int32_t b, uint32_t c) -> uint32_t {
    const uint64_t mask = lowBits(out.bits);
    return (uint64_t{c} << out.bits | (out.saturate(a) & mask)) << out.bits |
           (out.saturate(b) & mask);
  });
}

void decodeConvert(Decoder& d) {
  if (d.accept("pack")) return decodePackedIntegers(d);
  const Type to = d.type(kAnyInteger | kScalarFloats | kPackedFloats | TypeSet{Type::TF32});
  const Type from = d.type(kAnyInteger | kScalarFloats | kPackedFloats);
  if (kPackedFloats.contains(to)) return decodePackedFloats(d, to, from);
  if (kPackedFloats.contains(from) || (to == Type::TF32 && from != Type::F32)) d.unsupported();
  const Wiring wires = d.wiring(to, {from});
  if (to == Type::TF32 && d.accept("rna"))
    emitNearestAwayTF32(d, wires);
  else if (isFloat(to) && isFloat(from))
    FloatConversion(d, to, from).emit(d, wires);
  else if (isFloat(to))
    emitIntegerToFloat(d, to, from, wires);
  else if (isFloat(from))
    emitFloatToInteger(d, to, from, wires);
  else
    emitIntegerToInteger(d, to, from, wires);
}

}  // namespace

std::span<const Opcode> convertOpcodes() {
  static constexpr auto kOpcodes = std::to_array<Opcode>({{"cvt", decodeConvert}});
  return kOpcodes;
}

}  // namespace tilefuzz::executor::sim
