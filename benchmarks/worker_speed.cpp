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

double secondsFor(triage::Judge& judge, int position) {
  const triage::Stopwatch stopwatch;
  std::ignore = judge.examine(
      campaign::programAt(1, position, judge.target(), executor::kNewestSimulatedChip));
  return stopwatch.seconds();
}

Result<void> measure(const triage::Setup& setup, int programs) {
  Result<triage::Judge> warm = triage::makeJudge(setup);
  if (!warm) return std::unexpected(warm.error());
  // With other programs, so that it cannot remember an answer.
  for (int position = programs; position < 2 * programs; ++position) secondsFor(*warm, position);

  // The two take turns, so that a change in the machine's load meets both.
  double warmSeconds = 0;
  double freshSeconds = 0;
  for (int position = 0; position < programs; ++position) {
    warmSeconds += secondsFor(*warm, position);
    const triage::Stopwatch stopwatch;
    Result<triage::Judge> fresh = triage::makeJudge(setup);
    if (!fresh) return std::unexpected(fresh.error());
    secondsFor(*fresh, position);
    freshSeconds += stopwatch.seconds();
  }
  fmt::print("{}, {} programs: {:.2f} a second warm, {:.2f} fresh, {:.1f} times as many\n",
             setup.target, programs, programs / warmSeconds, programs / freshSeconds,
             freshSeconds / warmSeconds);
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
