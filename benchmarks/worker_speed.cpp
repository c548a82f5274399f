// How much a warm worker saves: judges the same programs with one worker, and then with a fresh
// process for each.
//
//   worker_speed TARGET [PROGRAMS]
#include <fmt/core.h>

#include <cstdlib>

#include "campaign/task.h"
#include "triage/setup.h"
#include "triage/stopwatch.h"

namespace tilefuzz {
namespace {

// Programs a second. The start of each worker counts.
Result<double> rate(const triage::Setup& setup, int programs, int programsPerWorker) {
  const triage::Stopwatch stopwatch;
  for (int position = 0; position < programs;) {
    Result<triage::Judge> judge = triage::makeJudge(setup);
    if (!judge) return std::unexpected(judge.error());
    for (int done = 0; done < programsPerWorker; ++done, ++position)
      std::ignore = judge->examine(
          campaign::programAt(1, position, judge->target(), executor::kNewestSimulatedChip));
  }
  return programs / stopwatch.seconds();
}

Result<void> measure(const triage::Setup& setup, int programs) {
  // Neither side should pay for the install, or for filling a cache.
  if (const Result<double> first = rate(setup, 1, 1); !first) return std::unexpected(first.error());
  const Result<double> warm = rate(setup, programs, programs);
  const Result<double> fresh = rate(setup, programs, 1);
  if (!warm || !fresh) return std::unexpected((warm ? fresh : warm).error());
  fmt::print("{}, {} programs: {:.2f} a second warm, {:.2f} fresh, {:.1f} times as many\n",
             setup.target, programs, *warm, *fresh, *warm / *fresh);
  return {};
}

}  // namespace
}  // namespace tilefuzz

// NOLINTNEXTLINE(bugprone-exception-escape): only a broken invariant throws.
int main(int argc, char** argv) {
  using namespace tilefuzz;
  const int programs = argc > 2 ? static_cast<int>(std::strtol(argv[2], nullptr, 10)) : 50;
  const Result<void> done =
      argc < 2 || programs <= 0
          ? failure("usage: worker_speed TARGET [PROGRAMS]")
          : measure({.target = argv[1], .executor = triage::ExecutorChoice::Sim}, programs);
  if (!done) fmt::print(stderr, "{}\n", done.error().message);
  return done ? 0 : 2;
}
