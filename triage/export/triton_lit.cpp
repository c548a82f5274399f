// A test for Triton's own suite: its IR just before the blamed pass, under `triton-opt`.

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include "triage/export/markers.h"
#include "triage/export/quoting.h"
#include "triage/export/subject.h"
#include "triage/export/upstream.h"

namespace tilefuzz::triage {
namespace {

namespace json = llvm::json;
using llvm::StringRef;

// targets/triton/triton_excerpt.py answers these options in JSON, in place of a stage's text.
Result<json::Object> ask(Judge& judge, const ir::Kernel& kernel, const targets::Options& options) {
  const Judged<std::string> text =
      judge.target().emit(targets::withOptions(kernel, options), targets::Stage::Llvm, {});
  if (!text) return failure("{}", text.error().summary);
  llvm::Expected<json::Value> value = json::parse(*text);
  if (!value) return failure("the worker gives no excerpt: {}", llvm::toString(value.takeError()));
  return std::move(*value->getAsObject());
}

// Triton's tests name a pass by a flag of its own, where they can.
std::string flagsFor(const json::Array& passes) {
  std::vector<std::string> names;
  for (const json::Value& pass : passes) names.push_back(pass.getAsString()->str());
  if (llvm::any_of(names, [](StringRef name) { return name.contains('(') || name.contains('{'); }))
    return fmt::format("--pass-pipeline='builtin.module({})'", fmt::join(names, ","));
  return fmt::format("-{}", fmt::join(names, " -"));
}

// A crash may come from a pass that cannot be switched off, and names it.
std::string passToCut(const Subject& subject) {
  const Judgement& judgement = subject.failure.outcome.judgement;
  StringRef kind = judgement.kind;
  kind.consume_front("in ");
  const bool named = judgement.verdict == Verdict::CompilerCrash && kind.contains(": ");
  return named ? kind.split(": ").first.str() : subject.blame.culprit;
}

}  // namespace

Result<Export> exportTritonLit(Subject& subject) {
  const ir::Kernel& kernel = subject.failure.kernel;
  const std::string pass = passToCut(subject);
  const Result<json::Object> excerpt = ask(subject.judge, kernel, {{"triton.excerpt", pass}});
  if (!excerpt)
    return failure("cannot write a test for triton-opt: {}\n'--as python' runs the whole compiler",
                   excerpt.error().message);

  Export result;
  std::vector<Sample> samples;
  if (subject.good) {
    const std::string name = compilerName(subject.good->setup, subject.good->judge);
    const std::string given = llvm::formatv("{0}", json::Value(json::Object(*excerpt)));
    const Result<json::Object> replayed =
        ask(subject.good->judge, kernel, {{"triton.excerpt", ""}, {"triton.excerpt_of", given}});
    if (!replayed || !replayed->getString("with"))
      return failure("{} cannot run {} on the bad release's IR, so the test would fail there", name,
                     pass);
    samples.push_back({"from " + name, replayed->getString("with")->str()});
  }

  std::string checks = "// The pass must not fail.\n// CHECK: module\n";
  if (const std::optional<StringRef> wrong = excerpt->getString("with")) {
    if (subject.failure.outcome.verdict() == Verdict::CompilerCrash)
      return failure("{} does not crash on the text of its IR; try '--as python'", pass);
    if (const auto without = excerpt->getString("without"))
      samples.push_back({"without " + pass, without->str()});
    const std::optional<Marker> marker = findMarker(Syntax::Mlir, wrong->str(), samples);
    if (!marker)
      return failure(
          "what {} makes of the IR does not differ from right code, so the fault lies in a later "
          "pass; try '--as python'",
          pass);
    checks = commented("//", marker->account) + checkLines(*marker);
    if (!subject.good)
      result.notes.push_back(
          fmt::format("the CHECK lines pass if {} leaves the kernel alone; --good takes them from "
                      "a fixed release",
                      pass));
  }
  result.text =
      fmt::format("// RUN: triton-opt %s {} | FileCheck %s\n\n{}\n{}\n{}\n",
                  flagsFor(*excerpt->getArray("passes")), commented("//", introduce(subject)),
                  checks, excerpt->getString("before")->rtrim().str());
  return result;
}

}  // namespace tilefuzz::triage
