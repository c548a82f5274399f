#include "harness/evidence.h"

#include <filesystem>

#include "diagnostic/file.h"
#include "executor/gpu/sanitizer.h"
#include "harness/bad_input.h"
#include "harness/output.h"
#include "ir/parser.h"
#include "launch/npy.h"
#include "triage/describe.h"

namespace tilefuzz::harness {

void addPlace(Judgement& judgement, const Source& program) {
  if (isBadInput(judgement))
    refuse("{}", program.errorAt({judgement.line, 1}, judgement.summary).message);
  if (judgement.verdict != Verdict::Undefined || judgement.line == 0) return;
  judgement.evidence.emplace(
      judgement.evidence.begin(), "at",
      fmt::format("{}:{}: {}", program.name, judgement.line, program.line(judgement.line)));
}

void requireFailure(const triage::Case& tested, const Source& program, std::string_view verb) {
  if (isFinding(tested.outcome.verdict())) return;
  Judgement judgement = triage::explain(tested.outcome);
  addPlace(judgement, program);
  refuse("{} does not fail, so there is nothing to {}. Its verdict is {}", program.name, verb,
         llvm::StringRef(triage::describe(judgement)).rtrim().str());
}

triage::Case examineFailure(const std::string& path, triage::Judge& judge, std::string_view verb) {
  const Source source = require(readSource(path));
  triage::Case tested = judge.examine(require(ir::parse(source)));
  requireFailure(tested, source, verb);
  return tested;
}

std::optional<std::string> outputApartFrom(const Arguments& arguments, const std::string& input) {
  std::optional<std::string> output = arguments.text("output");
  if (std::error_code ignored; output && std::filesystem::equivalent(input, *output, ignored))
    refuse("{} is the input; give -o another file", *output);
  return output;
}

void addSanitizer(Judgement& judgement, const triage::Setup& setup, const Source& code,
                  const launch::Launch& launch) {
  const auto objection = executor::gpu::sanitize(setup.gpu, code, launch);
  judgement.evidence.emplace_back("sanitizer", objection ? objection->value_or("no objection")
                                                         : "not run: " + objection.error().message);
}

void save(const std::string& folder, const std::string& name, const launch::Buffer& buffer) {
  require(makeFolder(folder));
  require(launch::writeNpy(fmt::format("{}/{}.npy", folder, name), buffer));
}

}  // namespace tilefuzz::harness
