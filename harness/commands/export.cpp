// tilefuzz export

#include "triage/export/export.h"

#include "diagnostic/file.h"
#include "harness/bad_input.h"
#include "harness/evidence.h"
#include "harness/output.h"
#include "harness/setup_flags.h"

namespace tilefuzz::harness {
namespace {

int exportMain(const Arguments& arguments) {
  constexpr std::array kForms = {triage::exportLit, triage::exportPython, triage::exportCuda,
                                 triage::exportIssue};
  auto write = kForms[*arguments.choice("as", {"lit", "python", "cuda", "issue"})];
  if (arguments.has("upstream")) {
    if (write != triage::exportLit) refuse("--upstream goes with '--as lit'");
    write = triage::exportUpstreamLit;
  }
  const std::string& input = arguments.files.front();
  const std::optional<std::string> output = outputApartFrom(arguments, input);
  const triage::Setup setup = setupFrom(arguments);
  triage::Subject subject{setup, require(triage::makeJudge(setup))};
  subject.failure = examineFailure(input, subject.judge, "export");
  subject.good =
      require(triage::findGoodCompiler(setup, arguments.text("good"), subject.failure.kernel));
  subject.blame = triage::blame(subject.judge, subject.failure);

  const triage::Export result = require(write(subject));
  json::Array notes;
  for (const std::string& note : result.notes) {
    fmt::print(stderr, "note: {}\n", note);
    notes.push_back(jsonText(note));
  }
  if (output) require(writeFile(*output, result.text));
  print(arguments, output ? "" : result.text,
        json::Object{{"text", jsonText(result.text)}, {"notes", std::move(notes)}});
  return kExitClean;
}

}  // namespace

Command exportCommand() {
  return {.name = "export",
          .files = Command::Files::One,
          .summary = "Write a failing program as a test or a bug report",
          .example = "examples/running_sum.tile --target triton@3.6.0 --as issue",
          .flags = {{{"as", "FORM", "lit, python, cuda or issue", Flag::Use::Required},
                     {"upstream", "",
                      "For lit: write for the compiler's own suite, and not for crashes/"},
                     {"good", "TARGET", "A compiler that gets it right, to check the test against"},
                     {"output,o", "FILE", "Write it here (default: print it)"}},
                    targetFlags(),
                    executorFlags()},
          .run = exportMain};
}

}  // namespace tilefuzz::harness
