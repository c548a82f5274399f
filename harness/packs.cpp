#include "harness/packs.h"

#include "harness/bad_input.h"
#include "harness/evidence.h"
#include "harness/interrupt.h"
#include "harness/setup_flags.h"
#include "harness/summary.h"
#include "triage/describe.h"
#include "triage/stopwatch.h"

namespace tilefuzz::harness {
namespace {

namespace topic = campaign::topic;

constexpr double kSecondsBetweenLogLines = 10;

void checkUsage(const Arguments& arguments) {
  for (const std::string& path : arguments.files)
    if (!campaign::isArchive(path)) refuse("{} is no pack; run packs and programs apart", path);
  for (const char* flag : {"target", "arch", "option", "fault", "source", "sanitize"})
    if (arguments.has(flag)) refuse("--{} does not apply to a pack, which is compiled", flag);
  if (arguments.has("output") && arguments.files.size() > 1)
    refuse("--output names the verdicts of one pack, and there are {}", arguments.files.size());
}

}  // namespace

campaign::Shipment shipmentFrom(const Arguments& arguments, std::string output,
                                campaign::Tally& tally) {
  const auto count = [&tally, stopwatch = triage::Stopwatch(),
                      loggedAt = 0.0](const campaign::Answer& answer) mutable {
    tally.add(answer.tally);
    campaign::addVerdict(tally, answer.judgement);
    if (stopwatch.seconds() < loggedAt + kSecondsBetweenLogLines) return;
    loggedAt = stopwatch.seconds();
    fmt::print(stderr, "{:.0f} s: {}\n", loggedAt,
               counted(tally.total(topic::kVerdicts), "program"));
  };
  deferInterrupts();
  return {setupFrom(arguments), std::move(output), jobsFrom(arguments), count, interrupted};
}

int runPacks(const Arguments& arguments) {
  checkUsage(arguments);
  const triage::Stopwatch stopwatch;
  campaign::Tally tally;
  json::Array results;
  json::Array outputs;
  std::string next;
  for (const std::string& pack : arguments.files) {
    campaign::Shipment shipment = shipmentFrom(
        arguments, outputApartFrom(arguments, pack).value_or(pack + ".verdicts"), tally);
    shipment.onProgram = [&, count = shipment.onProgram](const campaign::Answer& answer) {
      count(answer);
      if (!isFinding(answer.judgement.verdict)) return;
      if (!arguments.has("json"))
        fmt::print("{}: {}: {}", pack, answer.name, triage::describe(answer.judgement));
      json::Object object = jsonOf(answer.judgement);
      object["path"] = jsonText(pack);
      object["name"] = jsonText(answer.name);
      results.push_back(std::move(object));
    };
    require(campaign::judgePack(shipment, pack));
    outputs.push_back(jsonText(shipment.output));
    next += fmt::format("{:11}{}\n", "next:", triage::commandFor("merge", shipment.output, {}));
    if (interrupted()) break;
  }

  const int64_t programs = tally.total(topic::kVerdicts);
  const bool found = !results.empty();
  json::Object object = jsonOf(tally);
  object["seconds"] = stopwatch.seconds();
  object["results"] = std::move(results);
  object["paths"] = std::move(outputs);
  print(arguments,
        fmt::format("{:11}{} in {:.1f} s\n{}{}", "programs:", programs, stopwatch.seconds(),
                    describeTally(tally), next),
        std::move(object));
  if (interrupted()) return kExitInterrupted;
  if (found) return kExitFinding;
  return programs > tally.total(topic::kUnjudged) ? kExitClean : kExitNotJudged;
}

}  // namespace tilefuzz::harness
