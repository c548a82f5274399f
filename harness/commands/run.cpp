// tilefuzz run

#include <algorithm>

#include "harness/bad_input.h"
#include "harness/colour.h"
#include "harness/evidence.h"
#include "harness/known_bugs.h"
#include "harness/output.h"
#include "harness/packs.h"
#include "harness/setup_flags.h"
#include "ir/parser.h"
#include "triage/describe.h"
#include "triage/diff.h"

namespace tilefuzz::harness {
namespace {

struct Account {
  Judgement judgement;
  json::Object object;
  std::string diff;  // What the blamed pass did, if that was asked for.

  [[nodiscard]] std::string text() const {
    return triage::describe(judgement) + (diff.empty() ? "" : "\n" + diff);
  }
};

Account judgeFile(const std::string& path, const Arguments& arguments, const triage::Setup& setup,
                  triage::Judge& judge) {
  const triage::KnownBugs known = knownBugsFrom(arguments);
  const Source source = require(readSource(path));
  const ir::Kernel kernel = require(ir::parse(source));
  const triage::Case tested = judge.examine(kernel);
  Judgement judgement = triage::explain(tested.outcome);
  addPlace(judgement, source);
  if (!isFinding(judgement.verdict)) return {judgement, jsonOf(tested.outcome, judgement)};

  if (arguments.has("sanitize"))
    if (const auto built = judge.build(tested.kernel, tested.expectation))
      addSanitizer(judgement, setup, built->code, built->launch);
  json::Object object = jsonOf(tested.outcome, judgement);
  std::string diff;
  if (!arguments.has("no-blame")) {
    const triage::Blame blame = triage::blame(judge, tested);
    triage::addBlame(judgement, blame);
    object["blame"] = blame.culprit;
    if (blame.levels.convict()) object["ptxas_level"] = blame.levels.wrong.front();
    if (arguments.has("diff")) {
      diff = triage::describeEffect(triage::effectOf(judge, tested, blame.culprit), blame.culprit);
      object["diff"] = jsonText(diff);
    }
  }
  if (!setup.source) addKnownBug(judgement, object, known, judge, tested);
  if (!setup.source)
    judgement.evidence.emplace_back("shrink", triage::commandFor("reduce", path, setup));
  return {judgement, std::move(object), diff};
}

// A finding matters most, and a file that was not judged least.
int worse(int status, int other) {
  return status == kExitClean || other == kExitClean ? std::max(status, other)
                                                     : std::min(status, other);
}

int runMany(const Arguments& arguments, const triage::Setup& setup, triage::Judge& judge) {
  int status = kExitClean;
  json::Array results;
  for (const std::string& path : arguments.files) {
    Account account;
    try {
      account = judgeFile(path, arguments, setup, judge);
      if (!arguments.has("json")) fmt::print("{}: {}", path, coloured(account.text()));
    } catch (const BadInput& error) {
      printError(error.what());
      account = {badInput(error.what()), jsonOf(badInput(error.what()))};
    }
    std::fflush(stdout);
    status = worse(status, exitStatusOf(account.judgement.verdict));
    account.object["path"] = jsonText(path);
    results.push_back(std::move(account.object));
  }
  print(arguments, "", json::Object{{"results", std::move(results)}});
  return status;
}

int run(const Arguments& arguments) {
  if (arguments.files == std::vector<std::string>{"-"}) return runPipedPack(arguments);
  if (std::ranges::any_of(arguments.files, campaign::isArchive)) return runPacks(arguments);
  if (arguments.has("output")) refuse("--output names the verdicts of a pack, and there is none");
  if (arguments.has("diff") && arguments.has("no-blame"))
    refuse("--diff shows the blamed pass, so it cannot go with --no-blame");
  const triage::Setup setup = setupFrom(arguments);
  triage::Judge judge = require(triage::makeJudge(setup));
  if (arguments.files.size() > 1) return runMany(arguments, setup, judge);
  Account account = judgeFile(arguments.files.front(), arguments, setup, judge);
  print(arguments, account.text(), std::move(account.object));
  return exitStatusOf(account.judgement.verdict);
}

}  // namespace

Command runCommand() {
  return {
      .name = "run",
      .files = Command::Files::Many,
      .summary = "Compile and run programs, or run a pack, and give each its verdict",
      .example = "examples/compact.tile --fault replay-effectful-let",
      .flags = {targetFlags(),
                executorFlags(),
                {{"source", "FILE", "Judge this kernel of your own against the program's answer"},
                 {"no-blame", "", "Do not look for the pass at fault"},
                 {"diff", "", "Show how the pass at fault changes the code"},
                 kKnownBugsFlag,
                 kSanitizeFlag},
                {{"output,o", "FILE", "For a pack: its verdicts (default: PACK.verdicts)"},
                 {"jobs,j", "N", "For a pack: worker processes (default: one for each core)"}}},
      .run = run};
}

}  // namespace tilefuzz::harness
