// tilefuzz fuzz

#include "harness/night.h"
#include "harness/setup_flags.h"

namespace tilefuzz::harness {
namespace {

int fuzz(const Arguments& arguments) {
  campaign::Plan plan = planFrom(arguments);
  plan.seed = arguments.number("seed", 0, UINT64_MAX);
  plan.count = arguments.number("count", 1);
  plan.seconds = arguments.seconds("time");
  plan.maxFindings = arguments.number("max-findings", 1);
  return runNight(arguments, plan);
}

}  // namespace

Command fuzzCommand() {
  return {.name = "fuzz",
          .summary = "Run or resume a campaign, and reduce and file what it finds",
          .example = "--time 10m --out nightly",
          .flags = {{{"seed", "N", "Decides the programs (default: a fresh one)"},
                     {"count", "N", "Stop when the night has N programs"},
                     {"time", "TIME", "Stop searching after 30s, 10m, 8h and so on"},
                     {"max-findings", "N", "Stop at N findings that are new or have returned"},
                     {"unguided", "", "Let the seed and its index alone decide each program"}},
                    nightFlags(),
                    targetFlags(),
                    executorFlags()},
          .run = fuzz};
}

}  // namespace tilefuzz::harness
