// The registers of one warp. Doubts are rare, so one mask for each slot says which lanes have any,
// and their details are touched only then.
#pragma once

#include <vector>

#include "executor/sim/doubt.h"
#include "executor/sim/program.h"

namespace tilefuzz::executor::sim {

class Registers {
 public:
  // Makes room for a program's slots, and sets its constants.
  void load(const Program& program);
  // Makes all but the constants unwritten.
  void forget(const Program& program);

  [[nodiscard]] const Plane& operator[](Slot slot) const { return planes_[slot]; }

  // The lanes that may have a doubt in the operand.
  [[nodiscard]] LaneMask doubtful(Operand operand) const {
    return states_[operand.slot].doubtful | states_[operand.slot + operand.isWide()].doubtful;
  }

  [[nodiscard]] uint64_t bits(Operand operand, int lane) const {
    const uint64_t low = planes_[operand.slot][lane];
    return operand.isWide() ? uint64_t{planes_[operand.slot + 1][lane]} << 32 | low
                            : low & lowBits(operand.bits);
  }
  [[nodiscard]] Doubt doubt(Operand operand, int lane) const {
    return hasLane(doubtful(operand), lane) ? detailedDoubt(operand, lane) : Doubt();
  }
  [[nodiscard]] Value get(Operand operand, int lane) const {
    return {bits(operand, lane), doubt(operand, lane)};
  }

  // Sets lanes to values that are beyond doubt.
  void set(Slot slot, const Plane& plane, LaneMask lanes) {
    if (lanes == kAllLanes)
      planes_[slot] = plane;
    else
      blend(planes_[slot], plane, lanes);
    states_[slot].doubtful &= ~lanes;
  }
  void fill(Operand operand, uint64_t bits, LaneMask lanes);

  void set(Operand operand, int lane, Value value) {
    setWord(operand.slot, lane, value.bits);
    if (operand.isWide()) setWord(operand.slot + 1, lane, value.bits >> 32);
    if (value.doubt) setDoubt(operand, lane, value.doubt);
  }
  // For a lane that was just set, or that becomes wholly doubtful.
  void setDoubt(Operand operand, int lane, Doubt doubt);

 private:
  struct State {
    LaneMask doubtful = 0;
    LaneMask detailed = 0;  // A doubtful lane that has no details was never written.
    uint32_t details = 0;   // Their index, if any lane has them.
  };
  struct Detail {
    uint32_t bits;
    Origin origin;
  };

  void setWord(Slot slot, int lane, uint32_t bits) {
    planes_[slot][lane] = bits;
    states_[slot].doubtful &= ~laneBit(lane);
  }
  [[nodiscard]] Doubt detailedDoubt(Operand operand, int lane) const;
  [[nodiscard]] Doubt wordDoubt(Slot slot, int lane) const;
  void setWordDoubt(Slot slot, int lane, Detail detail);

  std::vector<Plane> planes_;
  std::vector<State> states_;
  std::vector<PerLane<Detail>> details_;
};

}  // namespace tilefuzz::executor::sim
