#include "executor/sim/instructions/plumbing.h"

#include "executor/sim/instructions/compute.h"

namespace tilefuzz::executor::sim {

void copy(Decoder& d, Operand into, Operand from) {
  withWord(into.bits, [&]<class T>(T) {
    vectorised(d, Flow::Bitwise, {into, {from}}, [](T a) { return a; });
  });
}

Operand copyOf(Decoder& d, Operand from) {
  const Operand result = d.temporary(from.bits);
  copy(d, result, from);
  return result;
}

void extend(Decoder& d, Operand into, Operand from, bool isSigned) {
  if (into.bits <= from.bits) {
    copy(d, into, from);
    return;
  }
  const uint32_t mask = lowBits(from.bits);
  const uint32_t sign = isSigned ? 1U << (from.bits - 1) : 0;
  withWord(into.bits, [&]<class T>(T) {
    vectorised(d, Flow::Bitwise, {into, {from}},
               [mask, sign](uint32_t a) { return T{(a & mask) ^ sign} - sign; });
  });
}

void extract(Decoder& d, Operand into, Operand from, int shift) {
  const Operand word = from.isWide() ? from.word(shift / 32) : from;
  vectorised(d, Flow::Bitwise, {into, {word}},
             [count = shift % 32](uint32_t a) { return a >> count; });
}

void pack(Decoder& d, Operand into, std::span<const Operand> parts) {
  if (parts.size() == 4) {
    const std::array halves = {d.temporary(into.bits / 2), d.temporary(into.bits / 2)};
    pack(d, halves[0], parts.first(2));
    pack(d, halves[1], parts.last(2));
    pack(d, into, halves);
    return;
  }
  withWord(into.bits, [&]<class T>(T) {
    vectorised(d, Flow::Bitwise, {into, {parts[0], parts[1]}},
               [shift = into.bits / 2](uint32_t low, uint32_t high) {
                 return (low & ((T{1} << shift) - 1)) | T{high} << shift;
               });
  });
}

void unpack(Decoder& d, std::span<const Operand> parts, Operand from) {
  for (size_t i = 0; i < parts.size(); ++i)
    if (parts[i].slot != kDiscard) extract(d, parts[i], from, static_cast<int>(i) * parts[i].bits);
}

void select(Decoder& d, Operand into, Operand ifTrue, Operand ifFalse, Operand predicate) {
  withWord(into.bits, [&]<class T>(T) {
    vectorised(d, Flow::Bitwise, {into, {ifTrue, ifFalse, predicate}},
               [](T a, T b, bool holds) { return holds ? a : b; });
  });
}

void combine(Decoder& d, Logic logic, Operand into, Operand a, Operand b) {
  withWord(into.bits, [&]<class T>(T) {
    const T both = logic == Logic::Xor ? 0 : ~T{0};
    const T one = logic == Logic::And ? 0 : ~T{0};
    vectorised(d, Flow::Bitwise, {into, {a, b}},
               [both, one](T x, T y) { return (x & y & both) | ((x ^ y) & one); });
  });
}

Operand negation(Decoder& d, Operand predicate) {
  const Operand result = d.temporary(1);
  combine(d, Logic::Xor, result, predicate, d.constant(1, 1));
  return result;
}

Operand offsetBy(Decoder& d, Operand base, int64_t offset, int bits) {
  const Operand result = d.temporary(bits);
  extend(d, result, base, false);
  withWord(bits, [&]<class T>(T) {
    vectorised(d, Flow::Sum, {result, {result}},
               [addend = static_cast<T>(offset)](T a) { return a + addend; });
  });
  return result;
}

Type elementOf(Type type) {
  switch (type) {
    case Type::U16x2: return Type::U16;
    case Type::S16x2: return Type::S16;
    case Type::F16x2: return Type::F16;
    case Type::BF16x2: return Type::BF16;
    case Type::E4M3x2: return Type::E4M3;
    case Type::E5M2x2: return Type::E5M2;
    default: return type;
  }
}

Wiring halfOf(Decoder& d, const Wiring& wiring, int half) {
  Wiring result{.result = d.temporary(wiring.result.bits / 2)};
  for (size_t i = 0; i < wiring.inputs.size() && wiring.inputs[i].bits != 0; ++i) {
    const Operand whole = wiring.inputs[i];
    const int bits = whole.bits / 2;
    result.inputs[i] = half == 0 ? Operand{whole.slot, bits} : d.temporary(bits);
    if (half == 1) extract(d, result.inputs[i], whole, bits);
  }
  return result;
}

}  // namespace tilefuzz::executor::sim
