// Logic, shifts, bit fields and permutations.
#include <algorithm>

#include "executor/sim/instructions/compute.h"
#include "executor/sim/instructions/instructions.h"
#include "executor/sim/instructions/plumbing.h"

namespace tilefuzz::executor::sim {
namespace {

constexpr TypeSet kLogical = kUntyped | TypeSet{Type::Pred};
constexpr TypeSet kUntypedWords = {Type::B32, Type::B64};
constexpr uint32_t kNotFound = ~0U;

template <Logic Kind>
void decodeLogic(Decoder& d) {
  const Type type = d.type(kLogical);
  const auto [result, inputs] = d.wiring(type, {type, type});
  combine(d, Kind, result, inputs[0], inputs[1]);
}

void decodeNot(Decoder& d) {
  const Type type = d.type(kLogical);
  const auto [result, inputs] = d.wiring(type, {type});
  combine(d, Logic::Xor, result, inputs[0], d.constant(~uint64_t{0}, result.bits));
}

void decodeLogicalNot(Decoder& d) {
  const Type type = d.type(kUntyped);
  Wiring wires = d.wiring(type, {type});
  wires.inputs[1] = d.constant(0, bitWidth(type));
  withWord(bitWidth(type), [&]<class T>(T) {
    const T mask = lowBits(bitWidth(type));
    vectorised(d, Flow::Equality, wires, [mask](T a) -> T { return (a & mask) == 0 ? 1 : 0; });
  });
}

void decodeLookUp(Decoder& d) {
  const Type type = d.type({Type::B32});
  if (d.operand(4).kind != ptx::Operand::Kind::Integer) d.malformed("lop3 needs a constant table");
  const auto table = static_cast<uint32_t>(d.operand(4).value);
  vectorised(d, Flow::Bitwise, d.wiring(type, {type, type, type}),
             [table](uint32_t a, uint32_t b, uint32_t c) {
               uint32_t result = 0;
#pragma clang loop unroll(full)
               for (int row = 0; row < 8; ++row) {
                 result |= -(table >> row & 1) & ((row & 4) != 0 ? a : ~a) &
                           ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
               }
               return result;
             });
}

void decodeShiftLeft(Decoder& d) {
  const Type type = d.type(kUntyped);
  const Wiring wires = d.wiring(type, {type, Type::U32});
  withWord(bitWidth(type), [&]<class T>(T) {
    vectorised(d, Flow::MovesOne, wires,
               [](T a, uint32_t count) { return count < 8 * sizeof(T) ? a << count : 0; });
  });
}

void decodeShiftRight(Decoder& d) {
  const Type type = d.type(kUntyped | kIntegers);
  const Wiring wires = d.wiring(type, {type, Type::U32});
  withInteger(type, [&]<class T>(T) {
    vectorised(d, Flow::MovesOne, wires, [](T a, uint32_t count) -> T {
      constexpr uint32_t kTop = 8 * sizeof(T) - 1;
      if (count > kTop) return std::is_signed_v<T> ? a >> kTop : 0;
      return a >> count;
    });
  });
}

// Whether a count is limited to 32, rather than taken modulo 32.
bool clamps(Decoder& d) { return d.expectOneOf({"wrap", "clamp"}) == 1; }

int limited(uint32_t count, bool clamp) {
  return static_cast<int>(clamp ? std::min(count, 32U) : count % 32);
}

void decodeFunnelShift(Decoder& d) {
  const Type type = d.type({Type::B32});
  const bool left = d.expectOneOf({"l", "r"}) == 0;
  vectorised(
      d, Flow::MovesTwo, d.wiring(type, {type, type, Type::U32}),
      [left, clamp = clamps(d)](uint32_t low, uint32_t high, uint32_t c) {
        const int count = limited(c, clamp);
        return static_cast<uint32_t>((uint64_t{high} << 32 | low) >> (left ? 32 - count : count));
      });
}

void decodeBitMask(Decoder& d) {
  const Type type = d.type({Type::B32});
  laneByLane(d, Flow::Any, d.wiring(type, {type, type}),
             [clamp = clamps(d)](uint32_t start, uint32_t width) {
               return static_cast<uint32_t>(lowBits(limited(width, clamp))
                                            << limited(start, clamp));
             });
}

void decodeExtendFrom(Decoder& d) {
  const Type type = d.type({Type::U32, Type::S32});
  laneByLane(d, Flow::MovesOne, d.wiring(type, {type, Type::U32}),
             [type, clamp = clamps(d)](uint32_t a, uint32_t width) -> uint32_t {
               const int bits = limited(width, clamp);
               return isSigned(type) && bits > 0 ? signExtend(a, bits) : a & lowBits(bits);
             });
}

void decodeExtractField(Decoder& d) {
  const Type type = d.type(kWordIntegers);
  const Wiring wires = d.wiring(type, {type, Type::U32, Type::U32});
  withWord(bitWidth(type), [&]<class T>(T) {
    vectorised(d, Flow::MovesOne, wires,
               [hasSign = isSigned(type)](T a, uint8_t start, uint8_t length) -> T {
                 constexpr int kBits = 8 * sizeof(T);
                 const int end = std::min(start + length, kBits);
                 const T fill = hasSign && length > 0 ? -(a >> (end - 1) & 1) : 0;
                 if (start >= end) return fill;
                 const T mask = ~T{0} >> (kBits - (end - start));
                 return (a >> start & mask) | (fill & ~mask);
               });
  });
}

void decodeInsertField(Decoder& d) {
  const Type type = d.type(kUntypedWords);
  const Wiring wires = d.wiring(type, {type, type, Type::U32, Type::U32});
  withWord(bitWidth(type), [&]<class T>(T) {
    vectorised(d, Flow::MovesTwo, wires, [](T field, T into, uint8_t start, uint8_t length) {
      if (start >= 8 * sizeof(T)) return into;
      const T mask = static_cast<T>(lowBits(length)) << start;
      return (into & ~mask) | (field << start & mask);
    });
  });
}

void decodePermute(Decoder& d) {
  // For each mode, the selector that each value of the low two bits stands for.
  static constexpr std::array<std::array<uint16_t, 4>, 6> kSelectors = {
      {{0x3210, 0x4321, 0x5432, 0x6543},
       {0x5670, 0x6701, 0x7012, 0x0123},
       {0x0000, 0x1111, 0x2222, 0x3333},
       {0x3210, 0x3211, 0x3222, 0x3333},
       {0x0000, 0x1110, 0x2210, 0x3210},
       {0x1010, 0x3232, 0x1010, 0x3232}}};
  const Type type = d.type({Type::B32});
  Wiring wires = d.wiring(type, {type, type, type});
  if (const std::optional<int> mode = d.acceptOneOf({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"})) {
    const Operand selector = d.temporary(16);
    laneByLane(d, Flow::Any, {selector, {{{wires.inputs[2].slot, 2}}}},
               [row = *mode](uint32_t c) { return kSelectors[row][c % 4]; });
    wires.inputs[2] = selector;
  }
  wires.inputs[2].bits = 16;
  vectorised(d, Flow::MovesTwo, wires, [](uint32_t a, uint32_t b, uint32_t selector) {
    uint32_t result = 0;
#pragma clang loop unroll(full)
    for (int i = 0; i < 4; ++i) {
      const uint32_t choice = selector >> 4 * i;
      const uint32_t byte = ((choice & 4) != 0 ? b : a) >> 8 * (choice & 3) & 0xFF;
      result |= ((choice & 8) != 0 ? (byte >> 7) * 0xFF : byte) << 8 * i;
    }
    return result;
  });
}

void decodeReverse(Decoder& d) {
  const Type type = d.type(kUntypedWords);
  const Wiring wires = d.wiring(type, {type});
  withWord(bitWidth(type), [&]<class T>(T) {
    laneByLane(d, Flow::Bitwise, wires, [](T a) { return __builtin_elementwise_bitreverse(a); });
  });
}

// `popc` and `clz`.
void decodeCount(Decoder& d) {
  const Type type = d.type(kUntypedWords);
  const Wiring wires = d.wiring(Type::U32, {type});
  withWord(bitWidth(type), [&]<class T>(T) {
    laneByLane(d, Flow::Order, wires, [countsOnes = d.is("popc")](T a) {
      return countsOnes ? std::popcount(a) : std::countl_zero(a);
    });
  });
}

void decodeFindTopBit(Decoder& d) {
  const Type type = d.type(kWordIntegers);
  const Wiring wires = d.wiring(Type::U32, {type});
  withWord(bitWidth(type), [&]<class T>(T) {
    laneByLane(d, Flow::Order, wires, [type, fromTop = d.accept("shiftamt")](T a) -> uint32_t {
      if (isSigned(type) && std::countl_zero(a) == 0) a = ~a;
      if (a == 0) return kNotFound;
      return fromTop ? std::countl_zero(a) : std::bit_width(a) - 1;
    });
  });
}

void decodeFindNthBit(Decoder& d) {
  const Type type = d.type({Type::B32});
  laneByLane(d, Flow::Any, d.wiring(type, {type, type, type}),
             [](uint32_t mask, uint32_t base, int32_t offset) {
               if (offset == 0) return base < 32 && (mask >> base & 1) != 0 ? base : kNotFound;
               const int step = offset > 0 ? 1 : -1;
               for (uint32_t bit = base; bit < 32; bit += step) {
                 if ((mask >> bit & 1) != 0) offset -= step;
                 if (offset == 0) return bit;
               }
               return kNotFound;
             });
}

}  // namespace

std::span<const Opcode> bitOpcodes() {
  static constexpr auto kOpcodes = std::to_array<Opcode>({{"and", decodeLogic<Logic::And>},
                                                          {"or", decodeLogic<Logic::Or>},
                                                          {"xor", decodeLogic<Logic::Xor>},
                                                          {"not", decodeNot},
                                                          {"cnot", decodeLogicalNot},
                                                          {"lop3", decodeLookUp},
                                                          {"shl", decodeShiftLeft},
                                                          {"shr", decodeShiftRight},
                                                          {"shf", decodeFunnelShift},
                                                          {"bmsk", decodeBitMask},
                                                          {"szext", decodeExtendFrom},
                                                          {"bfe", decodeExtractField},
                                                          {"bfi", decodeInsertField},
                                                          {"prmt", decodePermute},
                                                          {"brev", decodeReverse},
                                                          {"popc", decodeCount},
                                                          {"clz", decodeCount},
                                                          {"bfind", decodeFindTopBit},
                                                          {"fns", decodeFindNthBit}});
  return kOpcodes;
}

}  // namespace tilefuzz::executor::sim
