// tilefuzz reduce

#include <filesystem>

#include "campaign/abort.h"
#include "campaign/courier.h"
#include "diagnostic/file.h"
#include "harness/bad_input.h"
#include "harness/compare_flags.h"
#include "harness/evidence.h"
#include "harness/interrupt.h"
#include "harness/output.h"
#include "harness/setup_flags.h"
#include "ir/parser.h"
#include "ir/printer.h"
#include "triage/compare/regression.h"
#include "triage/describe.h"
#include "triage/shrink.h"

namespace tilefuzz::harness {
namespace {

namespace fs = std::filesystem;
namespace compare = triage::compare;

// A candidate is of use only if all before it in its round are refused, which soon grows rare.
constexpr int kMostUsefulJobs = 8;
// Of these, a pack takes as many as are worth its trip.
constexpr int kRoundForPacks = 64;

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

// The smallest program so far, and what the user hears of it.
class Progress {
 public:
  explicit Progress(const Arguments& arguments)
      : arguments_(arguments), output_(outputApartFrom(arguments, arguments.files.front())) {}

  [[nodiscard]] const std::optional<std::string>& output() const { return output_; }

  [[nodiscard]] reducer::Options begin(const ir::Kernel& kernel, std::string_view what, int width) {
    deferInterrupts();
    keep(kernel);
    before_ = ir::countStatements(kernel);
    nodesBefore_ = ir::countNodes(kernel);
    fmt::print(stderr, "{}: reducing {}\n", what, counted(before_, "statement"));
    return {[this](const ir::Kernel& best) { keep(best); }, interrupted, width};
  }

  int finish(const ir::Kernel& kernel, int queries, const std::string& account,
             json::Object object) const {
    const std::string program = write(kernel);
    const int after = ir::countStatements(kernel);
    fmt::print(stderr, "{} {} after {} queries\n{}",
               interrupted() ? "interrupted at" : "reduced to", counted(after, "statement"),
               queries, account);
    object["statements"] = after;
    object["statements_before"] = before_;
    object["nodes"] = ir::countNodes(kernel);
    object["nodes_before"] = nodesBefore_;
    object["queries"] = queries;
    object["program"] = jsonText(program);
    print(arguments_, output_ ? "" : program, std::move(object));
    return interrupted() ? kExitInterrupted : kExitClean;
  }

  [[noreturn]] void giveUp(const std::string& reason) const {
    if (!best_) refuse("{}", reason);
    const std::string program = write(*best_);
    if (output_) refuse("{}\n{} holds the smallest program so far", reason, *output_);
    refuse("{}\nthe smallest program so far is:\n{}", reason, program);
  }

 private:
  // A file always holds the best so far, however this process ends. A pipe takes only the last.
  void keep(const ir::Kernel& best) {
    best_ = best;
    if (output_ && (!fs::exists(*output_) || fs::is_regular_file(fs::symlink_status(*output_))))
      std::ignore = write(best);
  }

  [[nodiscard]] std::string write(const ir::Kernel& kernel) const {
    std::string program = printFor(kernel, output_.value_or("-"));
    if (output_) require(writeFile(*output_, program));
    return program;
  }

  const Arguments& arguments_;
  std::optional<std::string> output_;
  std::optional<ir::Kernel> best_;
  int before_ = 0;
  int nodesBefore_ = 0;
};

triage::Case failureIn(const std::string& path, triage::Bench& bench) {
  const Source source = require(readSource(path));
  triage::Case tested = bench.examine(require(ir::parse(source)), triage::kPatientGpuTries);
  requireFailure(tested, source, "reduce");
  return tested;
}

int report(const triage::Shrunk& shrunk, const triage::Setup& setup, const Progress& progress,
           const campaign::Courier* courier = nullptr) {
  Judgement judgement = triage::explain(shrunk.failure.outcome);
  triage::addBlame(judgement, shrunk.blame);
  json::Object object{{"verdict", llvm::StringRef(nameOf(judgement.verdict))},
                      {"blame", shrunk.blame.culprit}};
  if (shrunk.blame.levels.convict()) object["ptxas_level"] = shrunk.blame.levels.wrong.front();
  if (courier != nullptr) {
    object["trips"] = courier->trips();
    judgement.evidence.emplace_back(
        "via",
        fmt::format("{}, judged on {}", counted(courier->trips(), "trip"), courier->executors()));
  }
  if (const auto& output = progress.output())
    judgement.evidence.emplace_back("replay", triage::commandFor("run", *output, setup));
  return progress.finish(shrunk.failure.kernel, shrunk.queries, triage::describe(judgement),
                         std::move(object));
}

int reduceHere(const Arguments& arguments, Progress& progress) {
  const triage::Setup setup = setupFrom(arguments);
  const int jobs = jobsFrom(arguments, kMostUsefulJobs);
  triage::Judge judge = require(triage::makeJudge(setup));
  triage::Bench bench(judge);
  const triage::Case original = failureIn(arguments.files.front(), bench);
  const reducer::Options options =
      progress.begin(original.kernel, nameOf(original.outcome.verdict()), jobs);
  return report(triage::shrink(bench, original, options, [&] { return triage::makeJudge(setup); }),
                setup, progress);
}

int reduceVia(const Arguments& arguments, Progress& progress) {
  for (const char* flag : {"executor", "ptxas", "step-limit"})
    if (arguments.has(flag))
      refuse("with --via nothing runs here; give --{} to the 'tilefuzz run -' in its command",
             flag);
  triage::Setup setup = setupFrom(arguments);
  setup.executor = triage::ExecutorChoice::Sim;
  triage::Judge judge = require(triage::makeJudge(setup));
  try {
    campaign::Courier courier(judge, setup, *arguments.text("via"), jobsFrom(arguments));
    const triage::Case original = failureIn(arguments.files.front(), courier);
    const reducer::Options options =
        progress.begin(original.kernel, nameOf(original.outcome.verdict()), kRoundForPacks);
    const triage::Shrunk shrunk = triage::shrink(courier, original, options);
    return report(shrunk, setup, progress, courier.trips() > 0 ? &courier : nullptr);
  } catch (const campaign::Abort& abort) {
    progress.giveUp(abort.what());
  }
}

int reduceRegression(const Arguments& arguments, Progress& progress) {
  const std::string& input = arguments.files.front();
  const ir::Kernel kernel = require(ir::parseFile(input));
  const int jobs = jobsFrom(arguments, kMostUsefulJobs);
  const compare::Plan plan = planFrom(arguments, "target");
  const Result<compare::Regression> original = compare::findRegression(plan, kernel);
  if (!original)
    refuse("{} shows no regression, so there is nothing to reduce: {}", input,
           original.error().message);
  const Result<compare::ShrunkRegression> shrunk = compare::shrink(
      plan, *original, progress.begin(kernel, compare::describe(original->change), jobs));
  if (!shrunk) refuse("cannot reduce {}: {}", input, shrunk.error().message);

  const auto& [reduced, change, blame] = shrunk->regression;
  std::string account = fmt::format("regression: {}\n{}", compare::describe(change),
                                    triage::describeEvidence("blame", blame));
  if (const auto& output = progress.output())
    account += triage::describeEvidence(
        "replay", regressionCommand("compare", *output, arguments, plan, change.measure));
  return progress.finish(reduced, shrunk->queries, account,
                         json::Object{{"regression", jsonOf(change)}, {"blame", blame}});
}

int reduce(const Arguments& arguments) {
  Progress progress(arguments);
  if (arguments.has("base") && arguments.has("via"))
    refuse("a pack brings back verdicts and no measures, so --base does not go with --via");
  if (arguments.has("base")) return reduceRegression(arguments, progress);
  for (const Flags& group : {measureFlags(), headFlags()})
    for (const Flag& flag : group)
      if (arguments.has(std::string(flag.name)))
        refuse("--{} is for a regression, which needs --base", flag.name);
  return arguments.has("via") ? reduceVia(arguments, progress) : reduceHere(arguments, progress);
}

}  // namespace

Command reduceCommand() {
  return {
      .name = "reduce",
      .files = Command::Files::One,
      .summary = "Shrink a failing program, or one that shows a regression",
      .example = "examples/compact.tile --fault replay-effectful-let -o small.tile",
      .flags = {{{"output,o", "FILE",
                  "Keep the smallest so far here (default: print it at the end)"},
                 {"jobs,j", "N", "Candidates to try at once (default: one for each core, up to 8)"},
                 {"via", "COMMAND", "Judge elsewhere, as in 'ssh HOST tilefuzz run -'"}},
                targetFlags(),
                executorFlags(),
                {{"base", "TARGET", "Keep what costs more under --target than under this one"}},
                measureFlags(),
                headFlags()},
      .run = reduce};
}

}  // namespace tilefuzz::harness
