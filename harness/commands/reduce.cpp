// tilefuzz reduce

#include <filesystem>

#include "diagnostic/file.h"
#include "harness/bad_input.h"
#include "harness/evidence.h"
#include "harness/interrupt.h"
#include "harness/output.h"
#include "harness/setup_flags.h"
#include "ir/printer.h"
#include "triage/describe.h"
#include "triage/shrink.h"

namespace tilefuzz::harness {
namespace {

namespace fs = std::filesystem;

// A candidate is of use only if all before it in its round are refused, which soon grows rare.
constexpr int kMostUsefulJobs = 8;

// The text of a program that is to stand at `path`, from where its `file(…)` inputs must open.
std::string printFor(ir::Kernel kernel, const fs::path& path) {
  for (ir::Parameter& parameter : kernel.parameters) {
    std::string& input = parameter.initializer.path;
    if (!input.empty() && fs::path(input).is_relative())
      input = fs::proximate(fs::absolute(fs::path(kernel.folder) / input),
                            fs::absolute(path).parent_path());
  }
  return ir::print(kernel);
}

int reduce(const Arguments& arguments) {
  const std::string& input = arguments.files.front();
  const std::optional<std::string> output = outputApartFrom(arguments, input);
  const triage::Setup setup = setupFrom(arguments);
  triage::Judge judge = require(triage::makeJudge(setup));
  const triage::Case original = examineFailure(input, judge, "reduce");

  // A file always holds the best so far, however this process ends. A pipe takes only the last.
  const bool replaceable =
      output && (!fs::exists(*output) || fs::is_regular_file(fs::symlink_status(*output)));
  const auto keep = [&](const ir::Kernel& best) {
    if (replaceable) require(writeFile(*output, printFor(best, *output)));
  };
  deferInterrupts();
  keep(original.kernel);
  const int before = ir::countStatements(original.kernel);
  fmt::print(stderr, "{}: reducing {}\n", nameOf(original.outcome.verdict()),
             counted(before, "statement"));
  const triage::Shrunk shrunk = triage::shrink(
      judge, original,
      {.onBest = keep, .shouldStop = interrupted, .width = jobsFrom(arguments, kMostUsefulJobs)},
      [&] { return triage::makeJudge(setup); });

  const std::string program = printFor(shrunk.failure.kernel, output.value_or("-"));
  if (output) require(writeFile(*output, program));
  const int after = ir::countStatements(shrunk.failure.kernel);
  Judgement judgement = triage::explain(shrunk.failure.outcome);
  triage::addBlame(judgement, shrunk.blame);
  if (output) judgement.evidence.emplace_back("replay", triage::commandFor("run", *output, setup));
  fmt::print(stderr, "{} {} after {} queries\n{}", interrupted() ? "interrupted at" : "reduced to",
             counted(after, "statement"), shrunk.queries, triage::describe(judgement));
  print(arguments, output ? "" : program,
        json::Object{{"statements", after},
                     {"statements_before", before},
                     {"nodes", ir::countNodes(shrunk.failure.kernel)},
                     {"queries", shrunk.queries},
                     {"verdict", llvm::StringRef(nameOf(judgement.verdict))},
                     {"blame", shrunk.blame.culprit},
                     {"program", jsonText(program)}});
  return interrupted() ? kExitInterrupted : kExitClean;
}

}  // namespace

Command reduceCommand() {
  return {.name = "reduce",
          .files = Command::Files::One,
          .summary = "Shrink a failing program",
          .example = "examples/compact.tile --fault replay-effectful-let -o small.tile",
          .flags = {{{"output,o", "FILE",
                      "Keep the smallest so far here (default: print it at the end)"},
                     {"jobs,j", "N",
                      "Candidates to try at once (default: one for each core, up to 8)"}},
                    targetFlags(),
                    executorFlags()},
          .run = reduce};
}

}  // namespace tilefuzz::harness
