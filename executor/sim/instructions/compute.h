// Steps that compute one register from others. An instruction gives a function of one lane's
// values, and a rule for how doubt flows through it.
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "executor/sim/decode/decoder.h"
#include "executor/sim/doubt.h"

namespace tilefuzz::executor::sim {

class Registers;

// Most rules probe: they run the function with each input's doubtful bits all clear and all set,
// and doubt the bits of the result that differ.
enum class Flow : uint8_t {
  Any,       // Any doubt in an input makes all of the result doubtful.
  Bitwise,   // Each bit of the result depends on at most one bit of each input.
  MovesOne,  // Likewise for the first input. The others say where its bits go.
  MovesTwo,  // Likewise for the first two.
  Sum,       // Doubt stays where it is, and goes as far up as a carry could take it.
  Product,   // Of the first two inputs, plus any third. Doubt goes up, and zero bits move it.
  Equality,  // Bits that are known to differ settle it.
  Order,     // It rises or falls with each input, once their top bits are known.
  Extreme,   // Likewise, and it is one of the two, so it has the known bits that they share.
};

class Compute : public Operation {
 public:
  // Each points to the one or two planes of an input.
  using Inputs = std::array<const Plane*, 4>;
  using Output = std::array<Plane, 2>;

  Compute(Flow flow, const Wiring& wiring) : flow_(flow), wiring_(wiring) {}

  void run(Warp& warp, LaneMask lanes) const final;
  [[nodiscard]] std::span<const Operand> onlyEffects() const final { return {&wiring_.result, 1}; }

 protected:
  // Sets at least `lanes` of the output.
  virtual void evaluate(const Inputs& inputs, Output& output, LaneMask lanes) const = 0;

  template <class T>
  [[gnu::always_inline]] static T read(const Plane* planes, int lane) {
    if constexpr (std::is_same_v<T, bool>)
      return (planes[0][lane] & 1) != 0;
    else if constexpr (sizeof(T) == 8)
      return std::bit_cast<T>(uint64_t{planes[1][lane]} << 32 | planes[0][lane]);
    else if constexpr (sizeof(T) == 4)
      return std::bit_cast<T>(planes[0][lane]);
    else
      return static_cast<T>(planes[0][lane]);
  }

  template <class T>
  [[gnu::always_inline]] static void write(Output& output, int lane, T value) {
    if constexpr (sizeof(T) == 8) {
      output[0][lane] = static_cast<uint32_t>(std::bit_cast<uint64_t>(value));
      output[1][lane] = std::bit_cast<uint64_t>(value) >> 32;
    } else if constexpr (sizeof(T) == 4) {
      output[0][lane] = std::bit_cast<uint32_t>(value);
    } else {
      output[0][lane] = static_cast<uint32_t>(value);
    }
  }

  template <class Function, class Result, class... Args>
  [[gnu::always_inline]] static void apply(const Function& function,
                                           Result (Function::* /*signature*/)(Args...) const,
                                           const Inputs& inputs, Output& output, int lane) {
    [&]<size_t... I> [[gnu::always_inline]] (std::index_sequence<I...>) {
      write(output, lane, function(read<Args>(inputs[I], lane)...));
    }(std::index_sequence_for<Args...>());
  }

 private:
  using Doubts = std::array<Doubt, 4>;

  void runWithDoubts(Registers& registers, const Inputs& inputs, LaneMask lanes,
                     LaneMask doubtful) const;
  void commit(Registers& registers, const Output& output, LaneMask lanes) const;
  [[nodiscard]] PerLane<uint64_t> probe(Inputs inputs, const PerLane<Doubts>& doubts,
                                        LaneMask lanes) const;
  [[nodiscard]] uint64_t doubtfulBits(const Registers& registers, int lane, const Doubts& doubts,
                                      uint64_t probed) const;

  Flow flow_;
  Wiring wiring_;
};

// The binary runs on any x86-64, and uses AVX2 where there is some.
#if defined(__x86_64__)
#define TILEFUZZ_WIDE_VECTORS [[gnu::target("avx2,fma")]]
#else
#define TILEFUZZ_WIDE_VECTORS
#endif
[[nodiscard]] bool hasWideVectors();

template <class Function>
class Lanewise : public Compute {
 public:
  Lanewise(Flow flow, const Wiring& wiring, Function function)
      : Compute(flow, wiring), function_(function) {}

 protected:
  [[gnu::always_inline]] void evaluateAll(Inputs inputs, Output& __restrict output) const {
    const Function function = function_;
    for (int lane = 0; lane < kLanes; ++lane)
      apply(function, &Function::operator(), inputs, output, lane);
  }

 private:
  void evaluate(const Inputs& inputs, Output& output, LaneMask) const override {
    evaluateAll(inputs, output);
  }

  Function function_;
};

template <class Function>
class WideLanewise final : public Lanewise<Function> {
 public:
  using Lanewise<Function>::Lanewise;

 private:
  TILEFUZZ_WIDE_VECTORS void evaluate(const Compute::Inputs& inputs, Compute::Output& output,
                                      LaneMask) const override {
    this->evaluateAll(inputs, output);
  }
};

template <class Function>
class LaneByLane final : public Compute {
 public:
  LaneByLane(Flow flow, const Wiring& wiring, Function function)
      : Compute(flow, wiring), function_(function) {}

 private:
  void evaluate(const Inputs& inputs, Output& output, LaneMask lanes) const override {
    output = {};
    for (const int lane : LanesOf(lanes))
      apply(function_, &Function::operator(), inputs, output, lane);
  }

  Function function_;
};

// The function's parameter types say how the inputs are read, and it may not trap on any values.
// This one is for functions that vectorise. It runs them in all lanes.
template <class Function>
void vectorised(Decoder& d, Flow flow, const Wiring& wiring, Function function) {
  if (hasWideVectors())
    d.emit<WideLanewise<Function>>(1, flow, wiring, function);
  else
    d.emit<Lanewise<Function>>(1, flow, wiring, function);
}

inline constexpr int kLaneByLaneCost = 24;

template <class Function>
void laneByLane(Decoder& d, Flow flow, const Wiring& wiring, Function function) {
  d.emit<LaneByLane<Function>>(kLaneByLaneCost, flow, wiring, function);
}

// Calls `use(T())`, where T is the unsigned type of the slots that hold so many bits.
template <class Use>
void withWord(int bits, Use use) {
  bits > 32 ? use(uint64_t{0}) : use(uint32_t{0});
}

// Calls `use(T())` for an integer type of 16 bits or more. Untyped bits count as unsigned.
template <class Use>
void withInteger(Type type, Use use) {
  switch (bitWidth(type)) {
    case 16: return isSigned(type) ? use(int16_t{0}) : use(uint16_t{0});
    case 32: return isSigned(type) ? use(int32_t{0}) : use(uint32_t{0});
    default: return isSigned(type) ? use(int64_t{0}) : use(uint64_t{0});
  }
}

}  // namespace tilefuzz::executor::sim
