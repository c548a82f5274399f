// A bug report in Markdown.

#include <fmt/format.h>

#include "ir/printer.h"
#include "triage/diff.h"
#include "triage/export/quoting.h"
#include "triage/export/subject.h"
#include "triage/export/upstream.h"

namespace tilefuzz::triage {
namespace {

std::string folded(const std::string& title, const std::string& text) {
  return fmt::format("<details><summary>{}</summary>\n\n{}</details>\n\n", title, fenced("", text));
}

std::string listingOf(const Setup& setup, const std::string& source) {
  if (isForAscend(setup))
    return fenced("mlir", fmt::format("// {} repro.pto\n{}", kPtoasCommand, source));
  return fenced(source.contains("__global__") ? "cuda" : "python", source);
}

std::string reproOf(Subject& subject) {
  const Case& failure = subject.failure;
  const std::string program = ir::print(failure.kernel);
  const Judged<std::string> source =
      subject.judge.target().emit(failure.kernel, targets::Stage::Source, {});
  std::string text;
  if (source && *source != program)
    text = listingOf(subject.setup, *source) +
           "It was printed from this tile program, which also gives the inputs and the launch.\n";
  return text + "Save this as `repro.tile`:\n\n" + fenced("", program) +
         fenced("sh", fmt::format("{}\ntilefuzz eval repro.tile    # the right answer",
                                  replayCommand(subject.setup, failure, "repro.tile")));
}

std::string versionsOf(const Subject& subject) {
  const ir::Kernel& kernel = subject.failure.kernel;
  const auto line = [](const Setup& setup, const Judge& judge, Verdict verdict) {
    return fmt::format("{}, build {}: {}\n", compilerName(setup, judge),
                       judge.target().identify().build, nameOf(verdict));
  };
  std::string text = line(subject.setup, subject.judge, subject.failure.outcome.verdict());
  if (subject.good) text += line(subject.good->setup, subject.good->judge, Verdict::Match);
  text += fmt::format("for {}, judged on {}\n", isForAscend(subject.setup) ? "a3" : archOf(kernel),
                      subject.judge.executors().names());
  if (const auto ptxas = kernel.option(targets::kPtxasOption))
    text += fmt::format("ptxas {}\n", *ptxas);
  return text + "tilefuzz " TILEFUZZ_VERSION;
}

}  // namespace

Result<Export> exportIssue(Subject& subject) {
  const targets::Identity target = subject.judge.target().identify();
  const std::string& culprit = subject.blame.culprit;
  const std::optional<PassEffect> effect = effectOf(subject.judge, subject.failure, culprit);
  Export result;
  std::string& text = result.text;
  text = fmt::format("# {} {}: {}{}\n\n", target.name, target.version,
                     nameOf(subject.failure.outcome.verdict()),
                     effect ? fmt::format(" from `{}`", culprit) : "");
  text += "## What goes wrong\n\n" + fenced("", accountOf(subject));
  text += "## Repro\n\n" + reproOf(subject);
  if (effect)
    text += "## The pass\n\n" + fenced("diff", describeEffect(effect, culprit)) +
            folded("Without it", effect->without) + folded("With it", effect->with);
  text += "## Versions\n\n" + fenced("", versionsOf(subject));
  text.pop_back();
  noteInputFiles(subject.failure.kernel, result);
  return result;
}

}  // namespace tilefuzz::triage
