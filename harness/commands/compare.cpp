// tilefuzz compare

#include <algorithm>

#include "campaign/task.h"
#include "harness/bad_input.h"
#include "harness/compare_flags.h"
#include "harness/compare_report.h"
#include "harness/evidence.h"
#include "harness/interrupt.h"
#include "harness/setup_flags.h"
#include "ir/parser.h"
#include "triage/describe.h"
#include "triage/stopwatch.h"

namespace tilefuzz::harness {
namespace {

namespace compare = triage::compare;

// The default corpus is always the same, so that two runs can be compared in turn.
constexpr uint64_t kDefaultSeed = 0;
constexpr int64_t kDefaultCount = 50;
constexpr double kSecondsBetweenLogLines = 10;

Flags without(Flags flags, std::string_view name) {
  std::erase_if(flags, [&](const Flag& flag) { return flag.name == name; });
  return flags;
}

// A file of the user's that is at fault is an error, where a generated program would be left out.
void checkFile(const compare::Row& row, const Source& source) {
  for (Judgement judgement : {row.base, row.head}) {
    if (judgement.verdict != Verdict::Undefined) continue;
    addPlace(judgement, source);
    refuse("{}: {}", source.name, llvm::StringRef(triage::describe(judgement)).rtrim().str());
  }
}

std::string nextSteps(const CompareReport::Regression& regression, const Arguments& arguments,
                      const compare::Plan& plan, uint64_t seed) {
  std::string text = "\n";
  std::string path = fmt::format("program-{}.tile", regression.position);
  if (arguments.files.empty())
    text += fmt::format("{:8}tilefuzz gen --seed {} --index {} --target {} > {}\n", "save:", seed,
                        regression.position, triage::shellWord(plan.base.target), path);
  else
    path = arguments.files[regression.position];
  return text +
         fmt::format("{:8}{}\n", "shrink:",
                     regressionCommand("reduce", path, arguments, plan, regression.change.measure));
}

int run(const Arguments& arguments) {
  const bool generates = arguments.files.empty();
  if (!generates && (arguments.has("seed") || arguments.has("count")))
    refuse("give either programs to compare, or --seed and --count for generated ones");
  std::vector<Source> sources;
  std::vector<ir::Kernel> kernels;
  for (const std::string& path : arguments.files) {
    sources.push_back(require(readSource(path)));
    kernels.push_back(require(ir::parse(sources.back())));
  }
  const uint64_t seed = arguments.number("seed", 0, UINT64_MAX).value_or(kDefaultSeed);
  const compare::Corpus corpus{
      .count = generates
                   ? static_cast<int64_t>(arguments.number("count", 1).value_or(kDefaultCount))
                   : std::ssize(kernels),
      .programAt =
          [&](int64_t position, const targets::Target& base) {
            return generates
                       ? campaign::programAt(seed, position, base, executor::kNewestSimulatedChip)
                       : kernels[position];
          },
      .thorough = !generates};
  const int jobs = jobsFrom(arguments);
  const compare::Plan plan = planFrom(arguments, "head", corpus.count);

  deferInterrupts();
  CompareReport report(plan.instruments);
  const triage::Stopwatch stopwatch;
  double loggedAt = 0;
  require(compare::compareAll(plan, corpus, jobs, [&](compare::Row row) {
    if (!generates) checkFile(row, sources[row.position]);
    std::string name =
        generates ? fmt::format("program {}", row.position) : sources[row.position].name;
    report.add(std::move(row), std::move(name));
    if (stopwatch.seconds() > loggedAt + kSecondsBetweenLogLines) {
      loggedAt = stopwatch.seconds();
      fmt::print(stderr, "{:.0f} s: {} of {}\n", loggedAt, report.programs(),
                 counted(corpus.count, "program"));
    }
    return !interrupted();
  }));

  std::string text = report.text();
  if (const auto worse = report.regressions(); !worse.empty())
    text += nextSteps(worse.front(), arguments, plan, seed);
  json::Object object = report.json();
  if (generates) object["seed"] = seed;
  print(arguments, text, std::move(object));
  return interrupted() ? kExitInterrupted : report.exitStatus();
}

}  // namespace

Command compareCommand() {
  return {.name = "compare",
          .files = Command::Files::Any,
          .summary = "Compare two compilers' registers, spills, shared memory, branches and time",
          .example = "examples/ternary.tile --base cutedsl@4.3.5 --head cutedsl@4.4.1",
          .flags = {{{"base", "TARGET", "The compiler to hold the other to", Flag::Use::Required},
                     {"head", "TARGET", "The compiler under test, which alone gets any --fault",
                      Flag::Use::Required},
                     {"count", "N", "With no files, generate this many programs (default: 50)"},
                     {"seed", "N", "Decides those programs (default: 0)"},
                     kJobsFlag},
                    measureFlags(),
                    without(targetFlags(), "target"),
                    executorFlags(),
                    headFlags()},
          .run = run};
}

}  // namespace tilefuzz::harness
