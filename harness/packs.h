// What `pack` and `run` share when they work through a pack.
#pragma once

#include "campaign/pack.h"
#include "harness/command.h"

namespace tilefuzz::harness {

// It shows progress and counts into `tally`, which must outlive it. Ctrl-C ends it early.
[[nodiscard]] campaign::Shipment shipmentFrom(const Arguments& arguments, std::string output,
                                              campaign::Tally& tally);

// `tilefuzz run` on packs. Gives the exit status.
[[nodiscard]] int runPacks(const Arguments& arguments);
// `tilefuzz run -`, which turns the pack on its standard input into verdicts on its standard
// output.
[[nodiscard]] int runPipedPack(const Arguments& arguments);

}  // namespace tilefuzz::harness
