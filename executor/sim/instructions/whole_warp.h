// The base of the matrix instructions, which all 32 lanes must run at one place in the code.
#pragma once

#include <memory>

#include "executor/sim/decode/decoder.h"
#include "executor/sim/machine/grid.h"

namespace tilefuzz::executor::sim {

class WholeWarp : public Rendezvous {
 public:
  void exchange(Warp& warp, LaneMask lanes) const final {
    if (lanes != kAllLanes) {
      warp.grid().reporter.stop(Verdict::IllegalAccess, "partial-warp",
                                warp.stamp(firstLane(lanes)),
                                "runs a matrix instruction without all 32 lanes of its warp");
    }
    runTogether(warp);
  }

  static void expectModifiers(Decoder& d) {
    d.expect("sync");
    d.expect("aligned");
  }

  static void emit(Decoder& d, std::unique_ptr<WholeWarp> operation, int cost) {
    operation->members = d.constant(kAllLanes);
    d.emit(std::move(operation), cost);
  }

 private:
  virtual void runTogether(Warp& warp) const = 0;
};

}  // namespace tilefuzz::executor::sim
