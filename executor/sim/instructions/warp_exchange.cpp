// Instructions that pass values between the lanes of a warp.
//
// Lanes may meet at different instructions of one form. So each instruction first copies its inputs
// to temporaries, which are the same slots in all of them, and copies its results back afterwards.
#include <algorithm>

#include "executor/sim/instructions/instructions.h"
#include "executor/sim/instructions/plumbing.h"
#include "executor/sim/machine/grid.h"
#include "executor/sim/machine/warp.h"

namespace tilefuzz::executor::sim {
namespace {

constexpr int kExchangeCost = 24;

class Exchange : public Rendezvous {
 public:
  // It does not order the lanes' own accesses. But it does pass on what they have acquired, as
  // cooperative groups assume when one lane polls a flag for its warp.
  void exchange(Warp& warp, LaneMask lanes) const final {
    passValues(warp, lanes);
    warp.shareViews(lanes);
    if (lanes == warp.live()) warp.lastExchange = warp.grid().work;
  }

  Operand result;
  Operand flag;  // The predicate after a `|`.
  Operand value;

 protected:
  virtual void passValues(Warp& warp, LaneMask lanes) const = 0;

  // The lanes that a lane exchanges with.
  [[nodiscard]] LaneMask groupOf(const Warp& warp, LaneMask lanes, int lane) const {
    return lanes & warp.registers[members.slot][lane];
  }

  // Calls `visit(group, doubt)` for each set of lanes with one mask, and the doubt in their values.
  template <class Visit>
  void forEachGroup(const Warp& warp, LaneMask lanes, Visit visit) const {
    while (lanes != 0) {
      const LaneMask group = groupOf(warp, lanes, firstLane(lanes));
      Doubt doubt;
      for (const int lane : LanesOf(group & warp.registers.doubtful(value)))
        doubt |= warp.registers.doubt(value, lane);
      visit(group, doubt);
      lanes &= ~group;
    }
  }

  static void setAll(Warp& warp, Operand into, LaneMask lanes, Value answer) {
    warp.registers.fill(into, answer.bits, lanes);
    if (!answer.doubt) return;
    for (const int lane : LanesOf(lanes)) warp.registers.setDoubt(into, lane, answer.doubt);
  }
};

class Shuffle final : public Exchange {
 public:
  enum class Mode : uint8_t { Up, Down, Butterfly, Index };

  void passValues(Warp& warp, LaneMask lanes) const override {
    Registers& registers = warp.registers;
    const LaneMask unsure = registers.doubtful(distance) | registers.doubtful(bounds);
    for (const int lane : LanesOf(lanes)) {
      const std::optional<int> other =
          sourceOf(lane, registers[distance.slot][lane], registers[bounds.slot][lane]);
      const int source = other.value_or(lane);
      Value taken = hasLane(groupOf(warp, lanes, lane), source)
                        ? registers.get(value, source)
                        : Value{0, {~0U, Origin(Origin::Cause::AbsentLane, warp.site())}};
      Doubt choice;
      if (hasLane(unsure, lane)) {
        choice = registers.doubt(distance, lane).within(kLanes - 1).spread();
        choice |= registers.doubt(bounds, lane).spread();
      }
      taken.doubt |= choice;
      registers.set(result, lane, taken);
      registers.set(flag, lane, {other.has_value(), choice});
    }
  }

  Mode mode = Mode::Index;
  Operand distance;
  Operand bounds;

 private:
  // Empty if the source is outside the lane's segment.
  [[nodiscard]] std::optional<int> sourceOf(int lane, uint32_t b, uint32_t c) const {
    const int delta = static_cast<int>(b % kLanes);
    const int segment = static_cast<int>((c >> 8) % kLanes);
    const int limit = (lane & segment) | (static_cast<int>(c % kLanes) & ~segment);
    if (mode == Mode::Up) return lane - delta >= limit ? std::optional(lane - delta) : std::nullopt;
    int source = (lane & segment) | (delta & ~segment);
    if (mode == Mode::Down) source = lane + delta;
    if (mode == Mode::Butterfly) source = lane ^ delta;
    return source <= limit ? std::optional(source) : std::nullopt;
  }
};

class Vote final : public Exchange {
 public:
  enum class Mode : uint8_t { All, Any, Uniform, Ballot };

  void passValues(Warp& warp, LaneMask lanes) const override {
    const LaneMask holds = lanesWhere(warp.registers[value.slot]);
    forEachGroup(warp, lanes, [&](LaneMask group, Doubt doubt) {
      LaneMask unsure = 0;
      for (const int lane : LanesOf(doubt ? group : 0))
        if (warp.registers.doubt(value, lane)) unsure |= laneBit(lane);
      const bool sureAye = (group & holds & ~unsure) != 0;
      const bool sureNo = (group & ~holds & ~unsure) != 0;
      const LaneMask ayes = group & holds;
      const auto unless = [&](bool settled) { return settled ? Doubt() : doubt; };
      Value answer{ayes, {unsure, doubt.origin}};
      if (mode == Mode::All) answer = {ayes == group, unless(sureNo)};
      if (mode == Mode::Any) answer = {ayes != 0, unless(sureAye)};
      if (mode == Mode::Uniform) answer = {ayes == group || ayes == 0, unless(sureAye && sureNo)};
      setAll(warp, result, group, answer);
    });
  }

  Mode mode = Mode::Ballot;
};

class Match final : public Exchange {
 public:
  void passValues(Warp& warp, LaneMask lanes) const override {
    Registers& registers = warp.registers;
    forEachGroup(warp, lanes, [&](LaneMask group, Doubt doubt) {
      for (LaneMask rest = group; rest != 0;) {
        const uint64_t wanted = registers.bits(value, firstLane(rest));
        LaneMask alike = 0;
        for (const int lane : LanesOf(rest))
          if (registers.bits(value, lane) == wanted) alike |= laneBit(lane);
        setAll(warp, result, alike, {wantsAll && alike != group ? 0 : alike, doubt.spread()});
        setAll(warp, flag, alike, {alike == group, doubt.spread()});
        rest &= ~alike;
      }
    });
  }

  bool wantsAll = false;
};

class Reduce final : public Exchange {
 public:
  enum class Mode : uint8_t { Add, Min, Max, And, Or, Xor };

  void passValues(Warp& warp, LaneMask lanes) const override {
    forEachGroup(warp, lanes, [&](LaneMask group, Doubt doubt) {
      const Plane& values = warp.registers[value.slot];
      uint32_t total = values[firstLane(group)];
      for (const int lane : LanesOf(group & (group - 1))) total = combined(total, values[lane]);
      setAll(warp, result, group, {total, mode >= Mode::And ? doubt : doubt.spread()});
    });
  }

  Mode mode = Mode::Add;
  uint32_t signBit = 0;  // Flipping it makes a signed order an unsigned one.

 private:
  [[nodiscard]] uint32_t combined(uint32_t a, uint32_t b) const {
    switch (mode) {
      case Mode::Add: return a + b;
      case Mode::Min: return std::min(a ^ signBit, b ^ signBit) ^ signBit;
      case Mode::Max: return std::max(a ^ signBit, b ^ signBit) ^ signBit;
      case Mode::And: return a & b;
      case Mode::Or: return a | b;
      case Mode::Xor: return a ^ b;
    }
    std::unreachable();
  }
};

class ActiveMask final : public Operation {
 public:
  explicit ActiveMask(Operand result) : result_(result) {}

  void run(Warp& warp, LaneMask lanes) const override {
    warp.registers.fill(result_, lanes, lanes);
  }

 private:
  Operand result_;
};

// The value is the second operand, and the member mask the last.
void emitExchange(Decoder& d, std::unique_ptr<Exchange> operation, Type resultType, Type type) {
  d.expect("sync");
  operation->form = d.instruction().mnemonic();
  const Operand result = operation->result = d.temporary(bitWidth(resultType));
  const Operand flag = operation->flag = d.temporary(1);
  operation->members = d.stage(d.operandCount() - 1, Type::B32);
  operation->value = d.stage(1, type);
  const auto [into, predicate] = d.resultAndPredicate(resultType);
  d.emit(std::move(operation), kExchangeCost);
  copy(d, into, result);
  if (predicate) copy(d, *predicate, flag);
}

void decodeShuffle(Decoder& d) {
  auto operation = std::make_unique<Shuffle>();
  operation->mode = static_cast<Shuffle::Mode>(d.expectOneOf({"up", "down", "bfly", "idx"}));
  const Type type = d.type({Type::B32});
  operation->distance = d.stage(2, type);
  operation->bounds = d.stage(3, type);
  emitExchange(d, std::move(operation), type, type);
}

void decodeVote(Decoder& d) {
  auto operation = std::make_unique<Vote>();
  operation->mode = static_cast<Vote::Mode>(d.expectOneOf({"all", "any", "uni", "ballot"}));
  const Type type = d.type({operation->mode == Vote::Mode::Ballot ? Type::B32 : Type::Pred});
  emitExchange(d, std::move(operation), type, Type::Pred);
}

void decodeMatch(Decoder& d) {
  auto operation = std::make_unique<Match>();
  operation->wantsAll = d.expectOneOf({"any", "all"}) == 1;
  emitExchange(d, std::move(operation), Type::B32, d.type({Type::B32, Type::B64}));
}

void decodeReduce(Decoder& d) {
  auto operation = std::make_unique<Reduce>();
  operation->mode =
      static_cast<Reduce::Mode>(d.expectOneOf({"add", "min", "max", "and", "or", "xor"}));
  const Type type = d.type({Type::U32, Type::S32, Type::B32});
  operation->signBit = isSigned(type) ? 1U << 31 : 0;
  emitExchange(d, std::move(operation), type, type);
}

void decodeActiveMask(Decoder& d) { d.emit<ActiveMask>(1, d.result(0, d.type({Type::B32}))); }

}  // namespace

std::span<const Opcode> warpOpcodes() {
  static constexpr auto kOpcodes = std::to_array<Opcode>({{"shfl", decodeShuffle},
                                                          {"vote", decodeVote},
                                                          {"match", decodeMatch},
                                                          {"redux", decodeReduce},
                                                          {"activemask", decodeActiveMask}});
  return kOpcodes;
}

}  // namespace tilefuzz::executor::sim
