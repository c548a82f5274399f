// The SIMD video instructions behind CUDA's `__vadd4` and its kin, on whole registers. Those that
// select or mask single bytes are not known.
#include <algorithm>

#include "executor/sim/instructions/compute.h"
#include "executor/sim/instructions/instructions.h"

namespace tilefuzz::executor::sim {
namespace {

constexpr TypeSet kFieldTypes = {Type::U32, Type::S32};

// `function` takes two fields as numbers. Its results are packed, or all added to the third input.
template <class Function>
void emitFieldwise(Decoder& d, std::optional<Type> saturatesTo, Function function) {
  for (size_t i = 0; i < 3; ++i)
    if (d.operand(i).name.contains('.')) d.unsupported();
  const int bits = d.instruction().opcode.ends_with('4') ? 8 : 16;
  const bool aIsSigned = isSigned(d.type(kFieldTypes));
  const bool bIsSigned = isSigned(d.type(kFieldTypes));
  const bool accumulates = d.accept("add");
  const int64_t least = saturatesTo == Type::S32 ? -(1 << (bits - 1)) : 0;
  const int64_t most = least + static_cast<int64_t>(lowBits(bits));
  laneByLane(d, Flow::Any, d.wiring(Type::B32, {Type::B32, Type::B32, Type::B32}),
             [=](uint32_t a, uint32_t b, uint32_t c) {
               uint32_t result = accumulates ? c : 0;
               for (int shift = 0; shift < 32; shift += bits) {
                 int64_t value = function(fieldOf(a, shift, bits, aIsSigned),
                                          fieldOf(b, shift, bits, bIsSigned));
                 if (saturatesTo) value = std::clamp(value, least, most);
                 result += accumulates ? value : (value & lowBits(bits)) << shift;
               }
               return result;
             });
}

template <int64_t (*Function)(int64_t, int64_t)>
void decodeArithmetic(Decoder& d) {
  const Type type = d.type(kFieldTypes);
  emitFieldwise(d, d.accept("sat") ? std::optional(type) : std::nullopt, Function);
}

int64_t sum(int64_t a, int64_t b) { return a + b; }
int64_t difference(int64_t a, int64_t b) { return a - b; }
int64_t average(int64_t a, int64_t b) { return (a + b + (a + b >= 0 ? 1 : 0)) >> 1; }
int64_t distance(int64_t a, int64_t b) { return std::abs(a - b); }
int64_t lesser(int64_t a, int64_t b) { return std::min(a, b); }
int64_t greater(int64_t a, int64_t b) { return std::max(a, b); }

void decodeComparison(Decoder& d) {
  // One more than the index has a bit for each of less, equal and greater.
  const int relation = d.expectOneOf({"lt", "eq", "le", "gt", "ne", "ge"}) + 1;
  emitFieldwise(d, std::nullopt, [relation](int64_t a, int64_t b) -> int64_t {
    return relation >> ((a >= b ? 1 : 0) + (a > b ? 1 : 0)) & 1;
  });
}

}  // namespace

std::span<const Opcode> videoOpcodes() {
  static constexpr auto kOpcodes = std::to_array<Opcode>({{"vadd2", decodeArithmetic<sum>},
                                                          {"vadd4", decodeArithmetic<sum>},
                                                          {"vsub2", decodeArithmetic<difference>},
                                                          {"vsub4", decodeArithmetic<difference>},
                                                          {"vavrg2", decodeArithmetic<average>},
                                                          {"vavrg4", decodeArithmetic<average>},
                                                          {"vabsdiff2", decodeArithmetic<distance>},
                                                          {"vabsdiff4", decodeArithmetic<distance>},
                                                          {"vmin2", decodeArithmetic<lesser>},
                                                          {"vmin4", decodeArithmetic<lesser>},
                                                          {"vmax2", decodeArithmetic<greater>},
                                                          {"vmax4", decodeArithmetic<greater>},
                                                          {"vset2", decodeComparison},
                                                          {"vset4", decodeComparison}});
  return kOpcodes;
}

}  // namespace tilefuzz::executor::sim
