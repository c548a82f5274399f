#include "executor/sim/instructions/compute.h"

#include <algorithm>

#include "executor/sim/machine/grid.h"

namespace tilefuzz::executor::sim {
namespace {

constexpr uint64_t kDoubtCost = 32;
constexpr uint64_t kAllBits = ~uint64_t{0};

// The lowest bit that is set, and all above it.
uint64_t smearUp(uint64_t bits) { return bits | -bits; }

uint64_t join(const Plane* planes, bool isWide, int lane) {
  return (isWide ? uint64_t{planes[1][lane]} << 32 : 0) | planes[0][lane];
}

}  // namespace

bool hasWideVectors() {
#if defined(__x86_64__)
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
  return false;
#endif
}

void Compute::run(Warp& warp, LaneMask lanes) const {
  Registers& registers = warp.registers;
  Inputs inputs;
  // An input that is not wired reads the frame's address, which is never in doubt.
  static_assert(Operand().slot == kFrame.slot);
  LaneMask doubtful = 0;
  for (size_t i = 0; i < inputs.size(); ++i) {
    inputs[i] = &registers[wiring_.inputs[i].slot];
    doubtful |= registers.doubtful(wiring_.inputs[i]);
  }
  if ((doubtful & lanes) != 0) [[unlikely]] {
    warp.grid().surcharge += kDoubtCost;
    runWithDoubts(registers, inputs, lanes, doubtful & lanes);
    return;
  }
  Output output;
  evaluate(inputs, output, lanes);
  commit(registers, output, lanes);
}

void Compute::commit(Registers& registers, const Output& output, LaneMask lanes) const {
  registers.set(wiring_.result.slot, output[0], lanes);
  if (wiring_.result.isWide()) registers.set(wiring_.result.slot + 1, output[1], lanes);
}

void Compute::runWithDoubts(Registers& registers, const Inputs& inputs, LaneMask lanes,
                            LaneMask doubtful) const {
  PerLane<Doubts> doubts;
  for (const int lane : LanesOf(doubtful))
    for (size_t i = 0; i < inputs.size(); ++i)
      doubts[lane][i] = registers.doubt(wiring_.inputs[i], lane);
  const bool probes = flow_ != Flow::Any && flow_ != Flow::Product && flow_ != Flow::Equality;
  const PerLane<uint64_t> probed = probes ? probe(inputs, doubts, doubtful) : PerLane<uint64_t>();
  PerLane<Doubt> results;
  for (const int lane : LanesOf(doubtful)) {
    for (const Doubt& doubt : doubts[lane]) results[lane] |= doubt;
    if (results[lane])
      results[lane].bits = doubtfulBits(registers, lane, doubts[lane], probed[lane]);
  }
  Output output;
  evaluate(inputs, output, lanes);
  commit(registers, output, lanes);
  for (const int lane : LanesOf(doubtful))
    registers.setDoubt(wiring_.result, lane, results[lane].within(lowBits(wiring_.result.bits)));
}

// The bits of the result that differ between the extremes of the doubtful inputs.
PerLane<uint64_t> Compute::probe(Inputs inputs, const PerLane<Doubts>& doubts,
                                 LaneMask lanes) const {
  std::array<std::array<Output, 2>, 4> extremes;
  unsigned varying = 0;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (std::ranges::none_of(doubts, [&](const Doubts& all) { return all[i].bits != 0; })) continue;
    varying |= 1U << i;
    for (int lane = 0; lane < kLanes; ++lane) {
      const uint64_t bits = join(inputs[i], wiring_.inputs[i].isWide(), lane);
      write(extremes[i][0], lane, bits & ~doubts[lane][i].bits);
      write(extremes[i][1], lane, bits | doubts[lane][i].bits);
    }
  }
  PerLane<uint64_t> everSet{};
  PerLane<uint64_t> everClear{};
  // Goes through the subsets of `varying`.
  for (unsigned high = varying;; high = (high - 1) & varying) {
    for (size_t i = 0; i < inputs.size(); ++i)
      if ((varying >> i & 1) != 0) inputs[i] = extremes[i][high >> i & 1].data();
    Output output;
    evaluate(inputs, output, lanes);
    for (int lane = 0; lane < kLanes; ++lane) {
      const uint64_t bits = join(output.data(), wiring_.result.isWide(), lane);
      everSet[lane] |= bits;
      everClear[lane] |= ~bits;
    }
    if (high == 0) break;
  }
  for (int lane = 0; lane < kLanes; ++lane) everSet[lane] &= everClear[lane];
  return everSet;
}

uint64_t Compute::doubtfulBits(const Registers& registers, int lane, const Doubts& doubts,
                               uint64_t probed) const {
  const auto [a, b, c, d] =
      std::array{doubts[0].bits, doubts[1].bits, doubts[2].bits, doubts[3].bits};
  const auto known = [&](int i) { return registers.bits(wiring_.inputs[i], lane); };
  switch (flow_) {
    case Flow::Any: return kAllBits;
    case Flow::Bitwise: return probed;
    case Flow::MovesOne: return (b | c | d) != 0 ? kAllBits : probed;
    case Flow::MovesTwo: return (c | d) != 0 ? kAllBits : probed;
    case Flow::Sum: return probed | a | b | c;
    case Flow::Product: {
      const auto lowest = [](uint64_t bits) { return bits & -bits; };
      return smearUp(a * lowest(known(1) | b) | b * lowest(known(0) | a) | c);
    }
    case Flow::Equality: return ((known(0) ^ known(1)) & ~(a | b)) != 0 ? 0 : kAllBits;
    case Flow::Order:
    case Flow::Extreme: {
      const bool topIsDoubtful = (a | b) >> (wiring_.inputs[0].bits - 1) != 0;
      if (!topIsDoubtful && probed == 0) return 0;
      return flow_ == Flow::Order ? kAllBits : a | b | (known(0) ^ known(1));
    }
  }
  std::unreachable();
}

}  // namespace tilefuzz::executor::sim
