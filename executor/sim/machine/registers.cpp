#include "executor/sim/machine/registers.h"

namespace tilefuzz::executor::sim {

void Registers::load(const Program& program) {
  // Zeros, so that even a run that uses an unwritten register is the same each time.
  planes_.assign(program.slotNames.size(), Plane{});
  for (const auto& [slot, bits] : program.constants) planes_[slot].fill(bits);
}

void Registers::forget(const Program& program) {
  states_.assign(planes_.size(), {.doubtful = kAllLanes});
  details_.clear();
  for (const Program::Constant& constant : program.constants) states_[constant.slot].doubtful = 0;
}

void Registers::fill(Operand operand, uint64_t bits, LaneMask lanes) {
  Plane plane;
  plane.fill(bits);
  set(operand.slot, plane, lanes);
  if (operand.isWide()) fill(operand.word(1), bits >> 32, lanes);
}

Doubt Registers::detailedDoubt(Operand operand, int lane) const {
  Doubt doubt = wordDoubt(operand.slot, lane).within(lowBits(operand.bits));
  if (operand.isWide()) {
    const Doubt high = wordDoubt(operand.slot + 1, lane);
    // The low slot bears the register's name.
    const bool sameCause = doubt && doubt.origin.cause() == high.origin.cause();
    doubt |= {high.bits << 32, sameCause ? doubt.origin : high.origin};
  }
  return doubt;
}

Doubt Registers::wordDoubt(Slot slot, int lane) const {
  const State& state = states_[slot];
  if (!hasLane(state.doubtful, lane)) return {};
  if (!hasLane(state.detailed, lane)) return {~0U, Origin(Origin::Cause::UnwrittenRegister, slot)};
  const Detail& detail = details_[state.details][lane];
  return {detail.bits, detail.origin};
}

void Registers::setDoubt(Operand operand, int lane, Doubt doubt) {
  setWordDoubt(operand.slot, lane, {static_cast<uint32_t>(doubt.bits), doubt.origin});
  if (operand.isWide())
    setWordDoubt(operand.slot + 1, lane, {static_cast<uint32_t>(doubt.bits >> 32), doubt.origin});
}

void Registers::setWordDoubt(Slot slot, int lane, Detail detail) {
  if (detail.bits == 0) return;
  State& state = states_[slot];
  if (state.detailed == 0) {
    state.details = details_.size();
    details_.emplace_back();
  }
  state.doubtful |= laneBit(lane);
  state.detailed |= laneBit(lane);
  details_[state.details][lane] = detail;
}

}  // namespace tilefuzz::executor::sim
