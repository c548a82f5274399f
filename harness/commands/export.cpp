// tilefuzz export

#include "diagnostic/file.h"
#include "harness/bad_input.h"
#include "harness/evidence.h"
#include "harness/output.h"
#include "harness/setup_flags.h"
#include "triage/describe.h"
#include "triage/exports.h"

namespace tilefuzz::harness {
namespace {

// A test must not claim what we have not seen.
void checkRight(const triage::Setup& setup, const std::string& target, const ir::Kernel& kernel) {
  triage::Setup good = setup;
  good.target = target;
  good.faults.clear();
  const triage::Outcome outcome = require(triage::makeJudge(good)).examine(kernel).outcome;
  if (outcome.verdict() != Verdict::Match)
    refuse("the program does not match on {}{}: {}", target,
           setup.faults.empty() ? "" : " with no fault", triage::headline(outcome.judgement));
}

int exportMain(const Arguments& arguments) {
  const bool asLit = arguments.choice("as", {"lit", "issue"}) == 0;
  const std::optional<std::string> good = arguments.text("good");
  if (good && !asLit) refuse("--good goes with '--as lit'");
  const std::string& input = arguments.files.front();
  const std::optional<std::string> output = outputApartFrom(arguments, input);
  const triage::Setup setup = setupFrom(arguments);
  triage::Judge judge = require(triage::makeJudge(setup));
  const triage::Case failure = examineFailure(input, judge, "export");
  for (const ir::Parameter& parameter : failure.kernel.parameters)
    if (!parameter.initializer.path.empty())
      fmt::print(stderr, "note: it needs the file {} beside it\n", parameter.initializer.path);
  if (asLit && (good || !setup.faults.empty()))
    checkRight(setup, good.value_or(setup.target), failure.kernel);

  const triage::Blame blame = triage::blame(judge, failure);
  const std::string text = asLit ? triage::exportLit(setup, failure, blame, good)
                                 : triage::exportIssue(setup, judge, failure, blame);
  if (output) require(writeFile(*output, text));
  print(arguments, output ? "" : text, json::Object{{"text", jsonText(text)}});
  return kExitClean;
}

}  // namespace

Command exportCommand() {
  return {.name = "export",
          .files = Command::Files::One,
          .summary = "Write a failing program as a test or a bug report",
          .example = "examples/running_sum.tile --target triton@3.6.0 --as issue",
          .flags = {{{"as", "FORM", "lit or issue", Flag::Use::Required},
                     {"good", "TARGET", "For lit: a compiler that gets it right"},
                     {"output,o", "FILE", "Write it here (default: print it)"}},
                    targetFlags(),
                    executorFlags()},
          .run = exportMain};
}

}  // namespace tilefuzz::harness
