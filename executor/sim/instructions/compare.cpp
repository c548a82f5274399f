// Comparisons: `setp` and `set`.
#include "executor/sim/instructions/compute.h"
#include "executor/sim/instructions/float_format.h"
#include "executor/sim/instructions/instructions.h"
#include "executor/sim/instructions/plumbing.h"

namespace tilefuzz::executor::sim {
namespace {

constexpr TypeSet kComparable = kStorable | kHalves;

// A relation is the set of outcomes for which it holds.
enum Outcome : uint8_t { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };

struct Comparison {
  Type type;
  uint32_t relation = 0;
  bool flushesSubnormals = false;
  // How the outcome is combined with a third operand, if there is one.
  std::optional<Logic> logic;
  Operand other;
};

Comparison decodeComparison(Decoder& d) {
  constexpr auto kOrdered = std::to_array<uint32_t>(
      {Equal, Less | Greater, Less, Less | Equal, Greater, Greater | Equal});
  Comparison result{.type = d.type(kComparable)};
  if (const std::optional<int> plain = d.acceptOneOf({"eq", "ne", "lt", "le", "gt", "ge"})) {
    result.relation = kOrdered[*plain];
  } else if (!isFloat(result.type)) {
    if (isSigned(result.type)) d.unsupported();
    result.relation = kOrdered[2 + d.expectOneOf({"lo", "ls", "hi", "hs"})];
  } else if (const std::optional<int> test = d.acceptOneOf({"num", "nan"})) {
    result.relation = *test == 0 ? Less | Equal | Greater : Unordered;
  } else {
    result.relation =
        Unordered | kOrdered[d.expectOneOf({"equ", "neu", "ltu", "leu", "gtu", "geu"})];
  }
  result.flushesSubnormals = isFloat(result.type) && d.accept("ftz");
  if (const std::optional<int> logic = d.acceptOneOf({"and", "or", "xor"})) {
    result.logic = static_cast<Logic>(*logic);
    result.other = copyOf(d, d.source(3, Type::Pred));
  }
  return result;
}

template <class T>
bool holds(uint32_t relation, T a, T b) {
  const uint32_t outcome = a < b ? Less : a > b ? Greater : a == b ? Equal : Unordered;
  return (outcome & relation) != 0;
}

void emitTest(Decoder& d, const Comparison& comparison, const Wiring& wires) {
  const Type type = elementOf(comparison.type);
  const uint32_t relation = comparison.relation;
  if (!isFloat(type)) {
    const bool isEquality = relation == Equal || relation == (Less | Greater);
    withInteger(type, [&]<class T>(T) {
      vectorised(d, isEquality ? Flow::Equality : Flow::Order, wires,
                 [relation](T a, T b) { return holds(relation, a, b); });
    });
  } else if (comparison.flushesSubnormals) {
    if (type == Type::F64) d.unsupported();
    FloatFormat format(type);
    format.flushesSubnormals = true;
    laneByLane(d, Flow::Any, wires, [relation, format](uint32_t a, uint32_t b) {
      return holds(relation, format.decode(a), format.decode(b));
    });
  } else {
    withNative(type, [&]<class N>(N) {
      vectorised(d, Flow::Any, wires, [relation](typename N::Bits a, typename N::Bits b) {
        return holds(relation, N::load(a), N::load(b));
      });
    });
  }
}

// Sets `into` to an outcome, combined with the third operand if there is one.
void emitCombination(Decoder& d, const Comparison& comparison, Operand into, Operand outcome) {
  if (comparison.logic)
    combine(d, *comparison.logic, into, outcome, comparison.other);
  else if (into.slot != outcome.slot)
    copy(d, into, outcome);
}

void emitComparison(Decoder& d, const Comparison& comparison, Operand into, Wiring wires) {
  wires.result = into;
  emitTest(d, comparison, wires);
  emitCombination(d, comparison, into, into);
}

// A second result is the other half of a packed comparison, or else the opposite of the first.
void decodeSetPredicate(Decoder& d) {
  const Comparison comparison = decodeComparison(d);
  const auto [first, second] = d.resultAndPredicate(Type::Pred);
  const Wiring wires{first, {d.source(1, comparison.type), d.source(2, comparison.type)}};
  if (elementOf(comparison.type) != comparison.type) {
    emitComparison(d, comparison, first, halfOf(d, wires, 0));
    if (second) emitComparison(d, comparison, *second, halfOf(d, wires, 1));
    return;
  }
  emitTest(d, comparison, wires);
  if (second) emitCombination(d, comparison, *second, negation(d, first));
  emitCombination(d, comparison, first, first);
}

void decodeSet(Decoder& d) {
  const Type resultType =
      d.type(kHalves | TypeSet{Type::U16, Type::S16, Type::U32, Type::S32, Type::F32});
  const Comparison comparison = decodeComparison(d);
  const Type type = comparison.type;
  const uint64_t truth =
      isFloat(resultType) ? FloatFormat(elementOf(resultType)).encode(1.0) : ~uint64_t{0};
  forEachElement(d, type, d.wiring(resultType, {type, type}), [&](const Wiring& wires) {
    const Operand outcome = d.temporary(1);
    emitComparison(d, comparison, outcome, wires);
    const int bits = wires.result.bits;
    select(d, wires.result, d.constant(truth, bits), d.constant(0, bits), outcome);
  });
}

}  // namespace

std::span<const Opcode> compareOpcodes() {
  static constexpr auto kOpcodes =
      std::to_array<Opcode>({{"setp", decodeSetPredicate}, {"set", decodeSet}});
  return kOpcodes;
}

}  // namespace tilefuzz::executor::sim
