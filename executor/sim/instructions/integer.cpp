// Integer arithmetic.
#include <algorithm>
#include <limits>

#include "executor/sim/instructions/compute.h"
#include "executor/sim/instructions/instructions.h"
#include "executor/sim/instructions/plumbing.h"

namespace tilefuzz::executor::sim {
namespace {

// Holds any product of two T.
template <class T>
using Double = std::conditional_t<sizeof(T) == 8,
                                  std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>,
                                  std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>>;

enum class Part : uint8_t { Low, High, Wide };

int32_t saturate(int64_t value) {
  return static_cast<int32_t>(std::clamp<int64_t>(value, INT32_MIN, INT32_MAX));
}

void emitSum(Decoder& d, const Wiring& wires, bool subtracts) {
  withWord(wires.result.bits, [&]<class T>(T) {
    const T flip = subtracts ? ~T{0} : 0;
    vectorised(d, Flow::Sum, wires, [flip](T a, T b) { return a + (b ^ flip) - flip; });
  });
}

void emitSaturatedSum(Decoder& d, const Wiring& wires, bool subtracts) {
  laneByLane(d, Flow::Any, wires, [subtracts](int32_t a, int32_t b) {
    return saturate(subtracts ? int64_t{a} - b : int64_t{a} + b);
  });
}

// A subtraction takes and leaves a borrow.
void emitSumWithCarry(Decoder& d, Wiring wires, bool subtracts, bool takesCarry, bool setsCarry) {
  wires.inputs[2] = takesCarry ? copyOf(d, kCarry) : d.constant(0, 1);
  withWord(wires.result.bits, [&]<class T>(T) {
    const auto exact = [subtracts](T a, T b, bool carry) {
      return subtracts ? Double<T>{a} - b - carry : Double<T>{a} + b + carry;
    };
    if (setsCarry) {
      laneByLane(d, Flow::Any, {kCarry, wires.inputs},
                 [exact](T a, T b, bool c) { return exact(a, b, c) >> 8 * sizeof(T) != 0; });
    }
    laneByLane(d, Flow::Sum, wires,
               [exact](T a, T b, bool c) { return static_cast<T>(exact(a, b, c)); });
  });
}

// The addition that ends `add`, `sub`, `mad` and their forms with a carry.
void emitFinalSum(Decoder& d, Type type, const Wiring& wires, bool subtracts) {
  const bool takesCarry = d.instruction().opcode.ends_with('c');
  const bool setsCarry = kWordIntegers.contains(type) && d.accept("cc");
  if (takesCarry && !kWordIntegers.contains(type)) d.unsupported();
  if (takesCarry || setsCarry)
    emitSumWithCarry(d, wires, subtracts, takesCarry, setsCarry);
  else if (type == Type::S32 && d.accept("sat"))
    emitSaturatedSum(d, wires, subtracts);
  else
    emitSum(d, wires, subtracts);
}

void decodeAddOrSubtract(Decoder& d) {
  const Type type = d.type(kIntegers | TypeSet{Type::U16x2, Type::S16x2});
  forEachElement(d, type, d.wiring(type, {type, type}), [&](const Wiring& wires) {
    emitFinalSum(d, type, wires, d.instruction().opcode.starts_with("sub"));
  });
}

void emitProduct(Decoder& d, Type type, Part part, const Wiring& wires) {
  if (part == Part::Low) {
    withWord(bitWidth(type), [&]<class T>(T) {
      vectorised(d, Flow::Product, wires, [](T a, T b) { return a * b; });
    });
    return;
  }
  withInteger(type, [&]<class T>(T) {
    if (part == Part::High) {
      vectorised(d, Flow::Any, wires,
                 [](T a, T b) { return static_cast<T>(Double<T>{a} * b >> 8 * sizeof(T)); });
    } else if constexpr (sizeof(T) < 8) {
      vectorised(d, Flow::Product, wires, [](T a, T b) { return Double<T>{a} * b; });
    }
  });
}

void emitProduct24(Decoder& d, Type type, Part part, const Wiring& wires) {
  if (bitWidth(type) != 32 || part == Part::Wide) d.unsupported();
  laneByLane(d, Flow::Any, wires, [type, part](uint32_t a, uint32_t b) {
    const int64_t product = fieldOf(a, 0, 24, isSigned(type)) * fieldOf(b, 0, 24, isSigned(type));
    return static_cast<uint32_t>(product >> (part == Part::High ? 16 : 0));
  });
}

// `mul`, `mad`, `madc`, `mul24` and `mad24`.
void decodeMultiply(Decoder& d) {
  const std::string& opcode = d.instruction().opcode;
  const Type type = d.type(kIntegers);
  const auto part = static_cast<Part>(d.expectOneOf({"lo", "hi", "wide"}));
  if (part == Part::Wide && bitWidth(type) == 64) d.unsupported();
  const Type wide = bitWidth(type) == 16 ? Type::B32 : Type::B64;
  const Type resultType = part == Part::Wide ? wide : type;
  Wiring wires = d.wiring(resultType, {type, type});
  const Operand result = wires.result;
  const bool adds = opcode.starts_with("mad");
  if (adds) wires.result = d.temporary(result.bits);
  (opcode.ends_with("24") ? emitProduct24 : emitProduct)(d, type, part, wires);
  if (adds) emitFinalSum(d, resultType, {result, {wires.result, d.source(3, resultType)}}, false);
}

// The results for a divisor of 0 are not specified. These are the hardware's.
void decodeDivide(Decoder& d) {
  const Type type = d.type(kIntegers);
  const Wiring wires = d.wiring(type, {type, type});
  withInteger(type, [&]<class T>(T) {
    laneByLane(d, Flow::Any, wires, [wantsRemainder = d.is("rem")](T a, T b) -> T {
      if (b == 0) return static_cast<T>(-1);
      if (std::is_signed_v<T> && b == static_cast<T>(-1))
        return wantsRemainder ? 0 : static_cast<T>(-static_cast<uint64_t>(a));
      return wantsRemainder ? a % b : a / b;
    });
  });
}

void decodeNegate(Decoder& d) {
  const Type type = d.type(kSigned);
  const auto [result, inputs] = d.wiring(type, {type});
  emitSum(d, {result, {d.constant(0, result.bits), inputs[0]}}, true);
}

void decodeAbsolute(Decoder& d) {
  const Type type = d.type(kSigned);
  const Wiring wires = d.wiring(type, {type});
  withWord(bitWidth(type), [&]<class T>(T) {
    const T sign = T{1} << (bitWidth(type) - 1);
    vectorised(d, Flow::Any, wires, [sign](T a) { return (a & sign) != 0 ? -a : a; });
  });
}

void decodeExtreme(Decoder& d) {
  const Type type = d.type(kIntegers | TypeSet{Type::U16x2, Type::S16x2});
  const bool relu = (type == Type::S32 || type == Type::S16x2) && d.accept("relu");
  forEachElement(d, type, d.wiring(type, {type, type}), [&](const Wiring& wires) {
    withInteger(elementOf(type), [&]<class T>(T) {
      const T floor = relu ? 0 : std::numeric_limits<T>::min();
      vectorised(d, relu ? Flow::Order : Flow::Extreme, wires,
                 [floor, wantsMax = d.is("max")](T a, T b) {
                   const T chosen = (a > b) == wantsMax ? a : b;
                   return chosen > floor ? chosen : floor;
                 });
    });
  });
}

void decodeSumOfDifference(Decoder& d) {
  const Type type = d.type(kIntegers);
  const Wiring wires = d.wiring(type, {type, type, type});
  withInteger(type, [&]<class T>(T) {
    laneByLane(d, Flow::Any, wires, [](T a, T b, T c) {
      return static_cast<T>(static_cast<uint64_t>(std::max(a, b)) - std::min(a, b) + c);
    });
  });
}

// `dp4a` and `dp2a`.
void decodeDotProduct(Decoder& d) {
  const bool aIsSigned = isSigned(d.type({Type::U32, Type::S32}));
  const bool bIsSigned = isSigned(d.type({Type::U32, Type::S32}));
  const int count = d.is("dp4a") ? 4 : 2;
  const int firstBit = count == 2 ? 16 * d.expectOneOf({"lo", "hi"}) : 0;
  Wiring wires = d.wiring(Type::B32, {Type::B32, Type::B32, Type::B32});
  if (count == 2) {
    // Compilers leave the other half unwritten.
    const Operand half = d.temporary(32);
    laneByLane(d, Flow::MovesOne, {half, {{wires.inputs[1]}}},
               [firstBit](uint32_t b) { return b >> firstBit & 0xFFFF; });
    wires.inputs[1] = half;
  }
  laneByLane(d, Flow::Any, wires, [=](uint32_t a, uint32_t b, uint32_t c) {
    const int bits = 32 / count;
    for (int i = 0; i < count; ++i)
      c += fieldOf(a, i * bits, bits, aIsSigned) * fieldOf(b, 8 * i, 8, bIsSigned);
    return c;
  });
}

}  // namespace

std::span<const Opcode> integerOpcodes() {
  static constexpr auto kOpcodes = std::to_array<Opcode>({{"add", decodeAddOrSubtract},
                                                          {"addc", decodeAddOrSubtract},
                                                          {"sub", decodeAddOrSubtract},
                                                          {"subc", decodeAddOrSubtract},
                                                          {"mul", decodeMultiply},
                                                          {"mad", decodeMultiply},
                                                          {"madc", decodeMultiply},
                                                          {"mul24", decodeMultiply},
                                                          {"mad24", decodeMultiply},
                                                          {"div", decodeDivide},
                                                          {"rem", decodeDivide},
                                                          {"neg", decodeNegate},
                                                          {"abs", decodeAbsolute},
                                                          {"min", decodeExtreme},
                                                          {"max", decodeExtreme},
                                                          {"sad", decodeSumOfDifference},
                                                          {"dp4a", decodeDotProduct},
                                                          {"dp2a", decodeDotProduct}});
  return kOpcodes;
}

}  // namespace tilefuzz::executor::sim
