// A lit test for crashes/: the program itself, under RUN lines that call tilefuzz.

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include "ir/printer.h"
#include "targets/version.h"
#include "triage/export/quoting.h"
#include "triage/export/subject.h"

namespace tilefuzz::triage {
namespace {

using llvm::StringRef;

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

}  // namespace

Result<Export> exportLit(Subject& subject) {
  // A ptoas is known only by its path, which a test that calls tilefuzz could not keep.
  if (isForAscend(subject.setup)) return exportUpstreamLit(subject);
  const Case& failure = subject.failure;
  std::vector<std::string> features;
  if (needsGpu(failure)) features.emplace_back("gpu");
  addRelease(features, subject.setup.target);
  if (subject.good) addRelease(features, subject.good->setup.target);

  Export result;
  std::string& text = result.text;
  if (!features.empty()) text += fmt::format("// REQUIRES: {}\n", fmt::join(features, ", "));
  if (subject.good) text += fmt::format("// RUN: {}\n", litCommand(subject.good->setup, failure));
  // Nothing that a program or a compiler says may become a command, so lit reads no further.
  text += fmt::format(
      "// RUN: %exits 1 {} --no-blame | FileCheck %s\n// CHECK: {{{{^}}}}{}:\n// END.\n//\n",
      litCommand(subject.setup, failure), nameOf(failure.outcome.verdict()));
  text += commented("//", accountOf(subject)) + ir::print(failure.kernel);
  noteInputFiles(failure.kernel, result);
  return result;
}

}  // namespace tilefuzz::triage
