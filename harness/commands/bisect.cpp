// tilefuzz bisect

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "harness/bad_input.h"
#include "harness/compare_flags.h"
#include "harness/output.h"
#include "harness/setup_flags.h"
#include "ir/parser.h"
#include "triage/compare/yardstick.h"
#include "triage/describe.h"
#include "triage/histories.h"

namespace tilefuzz::harness {
namespace {

using triage::Bisection;
using triage::History;
using triage::Trial;

constexpr size_t kShortHash = 12;

History historyFrom(const Arguments& arguments) {
  const triage::Setup setup = setupFrom(arguments);
  const triage::Ends ends{*arguments.text("good"), *arguments.text("bad")};
  if (arguments.has("repo") != arguments.has("build")) refuse("--repo and --build go together");
  if (const auto checkout = arguments.text("repo")) {
    if (arguments.has("among") || arguments.has("over-ptxas"))
      refuse("--repo bisects commits, and takes neither --among nor --over-ptxas");
    return require(triage::commitsOf(setup, ends, *checkout, *arguments.text("build")));
  }
  std::vector<std::string> among;
  if (const auto list = arguments.text("among"))
    for (const llvm::StringRef each : llvm::split(*list, ',')) among.emplace_back(each);
  return require(arguments.has("over-ptxas") ? triage::releasesOfPtxas(setup, ends, among)
                                             : triage::releasesOfTarget(setup, ends, among));
}

std::string labelOf(const triage::Revision& revision) {
  return revision.note.empty()
             ? revision.name
             : fmt::format("{} {}", revision.name.substr(0, kShortHash), revision.note);
}

// With no --base, a regression is one against the good end.
triage::Examiner examinerFrom(const Arguments& arguments, const ir::Kernel& kernel,
                              const History& history) {
  if (!arguments.has("base") && !arguments.has("measure")) {
    if (arguments.has("threshold") || arguments.has("nvdisasm"))
      refuse("--threshold and --nvdisasm are for a regression, which needs --measure or --base");
    return triage::verdictsOn(kernel);
  }
  Arguments ofBase = arguments;
  ofBase.flags["target"] = arguments.all("base");
  ofBase.flags.erase("fault");
  const triage::Revision& good = history.revisions.front();
  const Result<triage::Setup> base =
      arguments.has("base") ? setupFrom(ofBase) : history.prepare(good);
  if (!base) refuse("cannot test {}: {}", good.name, base.error().message);
  return require(
      triage::compare::yardstick(kernel, *base, instrumentsFrom(arguments, *base, *base)));
}

// A verdict is given with its summary if it is to be `whole`.
std::string describe(const Trial& trial, bool whole) {
  if (!trial.reading) return trial.reading.error().message;
  const auto& [outcome, costs] = *trial.reading;
  if (costs.empty())
    return whole ? triage::headline(outcome.judgement) : std::string(nameOf(outcome.verdict()));
  std::vector<std::string> parts;
  parts.reserve(costs.size());
  for (const triage::compare::Change& cost : costs)
    parts.push_back(triage::compare::describe(cost));
  return llvm::join(parts, ", ");
}

std::string verdictOf(const Trial& trial) {
  const std::string what = describe(trial, /*whole=*/false);
  return trial.side == Trial::Side::Skipped ? "skipped: " + what.substr(0, what.find('\n')) : what;
}

json::Object rowOf(const Trial& trial) {
  if (!trial.reading) return json::Object{{"summary", jsonText(trial.reading.error().message)}};
  const auto& [outcome, costs] = *trial.reading;
  return costs.empty() ? jsonOf(outcome.judgement) : jsonOf(costs.front());
}

// The revisions of which one made the change, oldest first.
std::vector<std::string> suspects(const History& history, const Bisection& result) {
  std::vector<std::string> labels;
  const size_t shift = history.backwards ? 0 : 1;
  for (size_t position = result.lastGood; position < result.firstBad; ++position)
    labels.push_back(labelOf(history.revisions[position + shift]));
  if (history.backwards) std::ranges::reverse(labels);
  return labels;
}

int bisect(const Arguments& arguments) {
  const ir::Kernel kernel = require(ir::parseFile(arguments.files.front()));
  History history = historyFrom(arguments);
  history.prepare = [prepare = history.prepare](const triage::Revision& revision) {
    fmt::print(stderr, "trying {}\n", labelOf(revision));
    return prepare(revision);
  };
  Bisection result = require(triage::bisect(
      examinerFrom(arguments, kernel, history), history,
      [](const Trial& trial) { fmt::print(stderr, "  {}\n", describe(trial, /*whole=*/true)); }));

  if (history.backwards) std::ranges::reverse(result.trials);
  size_t width = 0;
  for (const Trial& trial : result.trials)
    width = std::max(width, labelOf(history.revisions[trial.position]).size());
  std::string text;
  json::Array table;
  for (const Trial& trial : result.trials) {
    const triage::Revision& revision = history.revisions[trial.position];
    text += fmt::format("{:{}}  {}\n", labelOf(revision), width, verdictOf(trial));
    json::Object row = rowOf(trial);
    row["version"] = jsonText(revision.name);
    row["skipped"] = trial.side == Trial::Side::Skipped;
    table.push_back(std::move(row));
  }
  const std::vector<std::string> labels = suspects(history, result);
  text += fmt::format("\n{} by {}{}\n", history.backwards ? "fixed" : "broken",
                      labels.size() > 1 ? "one of these:\n  " : "", fmt::join(labels, "\n  "));
  print(arguments, text,
        json::Object{{"last_good", jsonText(history.revisions[result.lastGood].name)},
                     {"first_bad", jsonText(history.revisions[result.firstBad].name)},
                     {"change", history.backwards ? "fix" : "break"},
                     {"exact", labels.size() == 1},
                     {"versions", std::move(table)}});
  return kExitClean;
}

}  // namespace

Command bisectCommand() {
  return {.name = "bisect",
          .files = Command::Files::One,
          .summary = "Find the release or commit that broke a program, or that fixed it",
          .example = "examples/compact.tile --target tilelang --good 0.1.10 --bad 0.1.12",
          .flags = {{{"good", "V", "Where it matches; if that is the newer, the fix is found",
                      Flag::Use::Required},
                     {"bad", "V", "Where it fails", Flag::Use::Required},
                     {"among", "A,B,C", "The releases or paths, oldest first (default: PyPI's)"},
                     {"over-ptxas", "", "They are releases of ptxas, not of the target"},
                     {"repo", "DIR", "They are commits of this git checkout, which is only read"},
                     {"build", "COMMAND",
                      "Makes the PATH of --target NAME@PATH, from the top of a commit"}},
                    targetFlags(),
                    executorFlags(),
                    {{"base", "TARGET",
                      "Follow a regression against this (with --measure alone: --good)"}},
                    measureFlags()},
          .run = bisect};
}

}  // namespace tilefuzz::harness
