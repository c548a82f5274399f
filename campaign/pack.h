// Compiles on one machine and judges on another. docs/packs.md describes it.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "campaign/pack_format.h"
#include "campaign/task.h"
#include "triage/setup.h"

namespace tilefuzz::campaign {

struct Shipment {
  triage::Setup setup;
  std::string output;
  int jobs = 1;
  // Called for each program, in their order.
  std::function<void(const Answer&)> onProgram;
  // Once it is true the file is closed, with the programs that are done.
  std::function<bool()> interrupted;
};

// Of the given programs, or if there are none, of `count` generated ones.
[[nodiscard]] Result<Manifest> makePack(const Shipment& shipment,
                                        const std::vector<Source>& programs, uint64_t seed,
                                        int64_t count);

// It needs no compiler, and writes a file of verdicts.
[[nodiscard]] Result<Manifest> judgePack(const Shipment& asked, const std::string& pack);

// Of a file of verdicts, all of which it checks.
[[nodiscard]] Result<Manifest> surveyVerdicts(const std::string& path);

}  // namespace tilefuzz::campaign
