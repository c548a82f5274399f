// tilefuzz bench

#include "campaign/throughput.h"
#include "harness/bad_input.h"
#include "harness/night.h"
#include "harness/output.h"
#include "harness/setup_flags.h"
#include "harness/summary.h"

namespace tilefuzz::harness {
namespace {

using campaign::Rate;

constexpr double kDefaultSeconds = 30;

json::Object jsonOf(const Rate& rate) {
  return json::Object{{"programs", rate.programs},
                      {"seconds", rate.seconds},
                      {"programs_per_second", rate.perSecond()}};
}

json::Object jsonOf(const campaign::CampaignRate& timed) {
  json::Object object = jsonOf(timed.rate);
  object["start_seconds"] = timed.startSeconds;
  object["stages"] = stagesOf(timed.tally);
  for (auto& [key, value] : harness::jsonOf(timed.tally)) object[key] = std::move(value);
  return object;
}

std::string describe(std::string_view label, const Rate& rate, const std::string& remark) {
  return fmt::format("{:15}{:7.1f} a second, {} in {:.1f} s; {}\n", label, rate.perSecond(),
                     counted(rate.programs, "program"), rate.seconds, remark);
}

int bench(const Arguments& arguments) {
  campaign::Plan plan = planFrom(arguments);
  plan.seed = arguments.number("seed", 0, UINT64_MAX).value_or(1);
  plan.seconds = arguments.seconds("time").value_or(kDefaultSeconds);
  plan.batching = batchingFrom(arguments);
  if (plan.setup.executor == triage::ExecutorChoice::Auto &&
      executor::gpu::probe(plan.setup.gpu).driver)
    plan.setup.executor = triage::ExecutorChoice::Gpu;
  const auto [executors, ours, limit, usual, oneCore] = require(campaign::measureThroughput(
      plan, [](std::string_view part) { fmt::print(stderr, "timing {}\n", part); }));

  const auto times = [&](const Rate& other) { return ours.rate.perSecond() / other.perSecond(); };
  const auto compared = [&](const Rate& other) {
    return fmt::format("ours is {:.1f} times that", times(other));
  };
  const std::string text =
      describe("ours:", ours.rate,
               fmt::format("{} on {}, after a start of {:.1f} s", counted(plan.jobs, "worker"),
                           executors, ours.startSeconds)) +
      describe("compile limit:", limit,
               fmt::format("ours is {:.1f}% of that", 100 * times(limit))) +
      (usual ? describe("usual way:", *usual, compared(*usual))
             : fmt::format("usual way:     not timed: {}\n", usual.error().message)) +
      describe("one core:", oneCore.rate, compared(oneCore.rate));
  print(arguments, text,
        json::Object{{"executors", executors},
                     {"jobs", plan.jobs},
                     {"ours", jsonOf(ours)},
                     {"limit", jsonOf(limit)},
                     {"usual", usual ? json::Value(jsonOf(*usual)) : nullptr},
                     {"one_core", jsonOf(oneCore)},
                     {"share_of_limit", times(limit)},
                     {"times_usual", usual ? json::Value(times(*usual)) : nullptr},
                     {"times_one_core", times(oneCore.rate)}});
  return kExitClean;
}

}  // namespace

Command benchCommand() {
  return {.name = "bench",
          .summary = "Time a campaign beside the compile limit, the usual way and one core",
          .example = "--executor gpu --time 1m",
          .flags = {{{"seed", "N", "Decides the programs (default: 1)"},
                     {"time", "TIME", "For the campaign; all takes 2.5 times that (default: 30s)"},
                     kJobsFlag},
                    batchingFlags(),
                    targetFlags(),
                    executorFlags()},
          .run = bench};
}

}  // namespace tilefuzz::harness
