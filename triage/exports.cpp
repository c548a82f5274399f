#include "triage/exports.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include "ir/printer.h"
#include "targets/version.h"
#include "triage/describe.h"

namespace tilefuzz::triage {
namespace {

using llvm::StringRef;

// The file keeps its options, so the command needs only the compiler and the executor.
std::string replayCommand(const Setup& setup, const Case& failure, const std::string& path) {
  const Setup plain{.target = setup.target, .faults = setup.faults};
  const std::vector<Opinion>& opinions = failure.outcome.opinions;
  const bool needsGpu = !opinions.empty() && (opinions.front().executor == "gpu" ||
                                              !isFinding(opinions.front().judgement.verdict));
  return commandFor("run", path, plain) + (needsGpu ? " --executor gpu" : " --executor sim");
}

// lit would take a percent sign for one of its substitutions.
std::string litCommand(const Setup& setup, const Case& failure) {
  constexpr StringRef kPath = "FILE";
  const std::string command = replayCommand(setup, failure, kPath.str());
  const auto [verb, flags] = StringRef(command).split(kPath);
  return verb.str() + "%s" + llvm::join(llvm::to_vector(llvm::split(flags, '%')), "%%");
}

// The feature that tests/lit/lit.cfg.py gives an installed release.
void addRelease(std::vector<std::string>& features, StringRef spec) {
  const auto [name, which] = spec.split('@');
  if (targets::Version::parse(which) && !which.contains('/'))
    features.push_back(name.str() + "-" + which.str());
}

// The fence is longer than any in the text, so the text stays text.
std::string fenced(std::string_view language, const std::string& text) {
  std::string fence = "```";
  while (text.contains(fence)) fence += '`';
  return fmt::format("{0}{1}\n{2}\n{0}\n\n", fence, language, StringRef(text).rtrim().str());
}

std::string folded(const std::string& title, const std::string& text) {
  return fmt::format("<details><summary>{}</summary>\n\n{}</details>\n\n", title, fenced("", text));
}

}  // namespace

std::string exportLit(const Setup& setup, const Case& failure, const Blame& blame,
                      const std::optional<std::string>& good) {
  const std::string command = litCommand(setup, failure);
  std::vector<std::string> features;
  if (command.ends_with(" gpu")) features.emplace_back("gpu");
  addRelease(features, setup.target);
  if (good) addRelease(features, *good);

  std::string text;
  if (!features.empty()) text += fmt::format("// REQUIRES: {}\n", fmt::join(features, ", "));
  if (good || !setup.faults.empty())
    text +=
        fmt::format("// RUN: {}\n", litCommand({.target = good.value_or(setup.target)}, failure));
  // Nothing that a program or a compiler says may become a command, so lit reads no further.
  text += fmt::format(
      "// RUN: %exits 1 {} --no-blame | FileCheck %s\n// CHECK: {{{{^}}}}{}:\n// END.\n//\n",
      command, nameOf(failure.outcome.verdict()));
  Judgement judgement = explain(failure.outcome);
  addBlame(judgement, blame);
  const std::string account = describe(judgement);
  for (const StringRef line : llvm::split(StringRef(account).rtrim(), '\n'))
    text += fmt::format("// {}\n", line.str());
  return text + ir::print(failure.kernel);
}

std::string exportIssue(const Setup& setup, Judge& judge, const Case& failure, const Blame& blame) {
  const targets::Identity target = judge.target().identify();
  const Verdict verdict = failure.outcome.verdict();
  const std::optional<PassEffect> effect = effectOf(judge, failure, blame.culprit);
  std::string text = fmt::format("# {} {}: {}{}\n\n", target.name, target.version, nameOf(verdict),
                                 effect ? fmt::format(" from `{}`", blame.culprit) : "");
  Judgement judgement = explain(failure.outcome);
  addBlame(judgement, blame);
  text += "## What goes wrong\n\n" + fenced("", describe(judgement));

  const std::string program = ir::print(failure.kernel);
  const Judged<std::string> source =
      judge.target().emit(failure.kernel, targets::Stage::Source, {});
  text += "## Repro\n\n";
  if (source && *source != program)
    text += fenced(source->contains("__global__") ? "cuda" : "python", *source) +
            "It was printed from this tile program, which also gives the inputs and the launch.\n";
  text += "Save this as `repro.tile`:\n\n" + fenced("", program) +
          fenced("sh", fmt::format("{}\ntilefuzz eval repro.tile    # the right answer",
                                   replayCommand(setup, failure, "repro.tile")));
  if (effect)
    text +=
        "## The pass\n\n" + folded("Without it", effect->without) + folded("With it", effect->with);

  text += "## Versions\n\n";
  std::string versions =
      fmt::format("{} {}, build {}\n", target.name, target.version, target.build);
  versions += fmt::format(
      "for {}, judged on {}\n",
      failure.kernel.option(targets::kArchOption).value_or(std::string(targets::kDefaultArch)),
      judge.executors().names());
  if (const auto ptxas = failure.kernel.option(targets::kPtxasOption))
    versions += fmt::format("ptxas {}\n", *ptxas);
  text += fenced("", versions + "tilefuzz " TILEFUZZ_VERSION);
  text.pop_back();
  return text;
}

}  // namespace tilefuzz::triage
