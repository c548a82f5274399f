// Moves, selections, and conversions of addresses.
#include "executor/sim/instructions/compute.h"
#include "executor/sim/instructions/instructions.h"
#include "executor/sim/instructions/plumbing.h"
#include "executor/sim/machine/grid.h"

namespace tilefuzz::executor::sim {
namespace {

// Time is the work done so far, so that a run is the same each time and a timed wait ends.
class ReadClock final : public Operation {
 public:
  ReadClock(Operand result, int shift) : result_(result), shift_(shift) {}

  void run(Warp& warp, LaneMask lanes) const override {
    warp.registers.fill(result_, warp.grid().work >> shift_, lanes);
  }

 private:
  Operand result_;
  int shift_;
};

bool isClock(std::string_view name) {
  return name == "%clock" || name == "%clock64" || name == "%clock_hi" || name == "%globaltimer" ||
         name == "%globaltimer_lo" || name == "%globaltimer_hi";
}

Type partType(Decoder& d, Type whole, size_t count) {
  if (isUntyped(whole) && (count == 2 || count == 4)) {
    for (const Type part : {Type::B8, Type::B16, Type::B32})
      if (bitWidth(part) * static_cast<int>(count) == bitWidth(whole)) return part;
  }
  d.unsupported();
}

void decodeVectorMove(Decoder& d, Type type, size_t count) {
  std::vector<Operand> sources = d.sources(1, type, count);
  for (Operand& source : sources) source = copyOf(d, source);
  const std::vector<Operand> results = d.results(0, type, count);
  for (size_t i = 0; i < count; ++i) copy(d, results[i], sources[i]);
}

void decodeMove(Decoder& d) {
  const Type type = d.type(kStorable | TypeSet{Type::Pred});
  if (const std::optional<int> vector = d.acceptOneOf({"v2", "v4"})) {
    decodeVectorMove(d, type, 2 << *vector);
  } else if (const size_t results = d.vectorWidth(0); results != 1) {
    const Operand whole = d.source(1, type);
    unpack(d, d.results(0, partType(d, type, results), results), whole);
  } else if (const size_t sources = d.vectorWidth(1); sources != 1) {
    const std::vector<Operand> parts = d.sources(1, partType(d, type, sources), sources);
    pack(d, d.result(0, type), parts);
  } else if (const std::string& name = d.operand(1).name; isClock(name)) {
    d.emit<ReadClock>(1, d.result(0, type), name.ends_with("_hi") ? 32 : 0);
  } else {
    const Wiring wires = d.wiring(type, {type});
    copy(d, wires.result, wires.inputs[0]);
  }
}

void decodeSelect(Decoder& d) {
  const Type type = d.type(kStorable);
  const auto [result, inputs] = d.wiring(type, {type, type, Type::Pred});
  select(d, result, inputs[0], inputs[1], inputs[2]);
}

void decodeSelectBySign(Decoder& d) {
  const Type type = d.type(kStorable);
  const Type signType = d.type({Type::S32, Type::F32});
  const auto [result, inputs] = d.wiring(type, {type, type, signType});
  const Wiring test{d.temporary(1), {inputs[2]}};
  if (signType == Type::S32) {
    vectorised(d, Flow::Bitwise, test, [](int32_t c) { return c >= 0; });
  } else {
    // The negative number that is nearest to being flushed to zero, or zero.
    const auto least = std::bit_cast<float>(d.accept("ftz") ? 0x807FFFFFU : 0U);
    vectorised(d, Flow::Any, test, [least](float c) { return c >= least; });
  }
  select(d, result, inputs[0], inputs[1], test.result);
}

Space namedSpace(Decoder& d) {
  const Space space = d.space();
  if (space == Space::Generic) d.unsupported();
  return space;
}

void decodeConvertAddress(Decoder& d) {
  const Space space = namedSpace(d);
  const Type type = d.type({Type::U64});
  const bool toSpace = d.accept("to");
  const uint64_t keep = lowBits(hasWindow(space) ? 32 : 64);
  vectorised(
      d, Flow::Bitwise, d.wiring(type, {type}),
      [keep, window = toSpace ? 0 : windowOf(space)](uint64_t a) { return (a & keep) | window; });
}

void decodeIsInSpace(Decoder& d) {
  const Space space = namedSpace(d);
  vectorised(d, Flow::Any, d.wiring(Type::Pred, {Type::U64}),
             [space](uint64_t a) { return spaceOf(a) == space; });
}

}  // namespace

std::span<const Opcode> moveOpcodes() {
  static constexpr auto kOpcodes = std::to_array<Opcode>({{"mov", decodeMove},
                                                          {"selp", decodeSelect},
                                                          {"slct", decodeSelectBySign},
                                                          {"cvta", decodeConvertAddress},
                                                          {"isspacep", decodeIsInSpace}});
  return kOpcodes;
}

}  // namespace tilefuzz::executor::sim
