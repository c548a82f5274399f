#include "harness/packs.h"

#include <unistd.h>

#include <iostream>
#include <sstream>

#include "campaign/scratch_folder.h"
#include "diagnostic/file.h"
#include "harness/bad_input.h"
#include "harness/colour.h"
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
  for (const char* flag : {"target", "arch", "option", "fault", "source", "sanitize"})
    if (arguments.has(flag)) refuse("--{} does not apply to a pack, which is compiled", flag);
  if (arguments.has("output") && arguments.files.size() > 1)
    refuse("--output names the verdicts of one pack, and there are {}", arguments.files.size());
}

int exitStatusOf(const campaign::Tally& tally) {
  if (interrupted()) return kExitInterrupted;
  for (const Verdict verdict : kVerdicts)
    if (isFinding(verdict) && tally.count(topic::kVerdicts, nameOf(verdict)) > 0)
      return kExitFinding;
  return tally.total(topic::kVerdicts) > tally.total(topic::kUnjudged) ? kExitClean
                                                                       : kExitNotJudged;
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
  for (const std::string& path : arguments.files)
    if (!campaign::isArchive(path)) refuse("{} is no pack; run packs and programs apart", path);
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
        fmt::print("{}: {}: {}", pack, answer.name, coloured(triage::describe(answer.judgement)));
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
  json::Object object = jsonOf(tally);
  object["seconds"] = stopwatch.seconds();
  object["results"] = std::move(results);
  object["paths"] = std::move(outputs);
  print(arguments,
        fmt::format("{:11}{} in {:.1f} s\n{}{}", "programs:", programs, stopwatch.seconds(),
                    describeTally(tally), next),
        std::move(object));
  return exitStatusOf(tally);
}

int runPipedPack(const Arguments& arguments) {
  checkUsage(arguments);
  if (arguments.has("json") || arguments.has("output"))
    refuse("'run -' prints the verdicts, and takes neither --json nor --output");
  if (isatty(STDIN_FILENO) != 0 || isatty(STDOUT_FILENO) != 0)
    refuse("'run -' reads a pack and prints its verdicts, and neither is fit for a terminal");
  const campaign::ScratchFolder folder;
  const std::string pack = folder.file("input");
  require(writeFile(pack, (std::ostringstream() << std::cin.rdbuf()).str()));
  if (!campaign::isArchive(pack)) refuse("the standard input holds no pack");
  campaign::Tally tally;
  const campaign::Shipment shipment = shipmentFrom(arguments, folder.file("verdicts"), tally);
  require(campaign::judgePack(shipment, pack));
  const std::string verdicts = require(readFile(shipment.output));
  if (std::fwrite(verdicts.data(), 1, verdicts.size(), stdout) != verdicts.size())
    refuse(systemFailure("cannot write the verdicts"));
  return exitStatusOf(tally);
}

}  // namespace tilefuzz::harness
