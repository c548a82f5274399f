// tilefuzz exec

#include "harness/bad_input.h"
#include "harness/evidence.h"
#include "harness/launch_text.h"
#include "harness/output.h"
#include "harness/setup_flags.h"
#include "triage/describe.h"

namespace tilefuzz::harness {
namespace {

launch::Launch launchFrom(const Arguments& arguments) {
  launch::Launch launch{arguments.text("entry").value_or(""),
                        parseDim3("grid", *arguments.text("grid")),
                        parseDim3("block", *arguments.text("block")),
                        static_cast<int64_t>(arguments.number("shared").value_or(0))};
  for (const std::string& text : arguments.all("arg"))
    launch.arguments.push_back(parseArgument(fmt::format("arg{}", launch.arguments.size()), text));
  return launch;
}

int exec(const Arguments& arguments) {
  const Source code = require(readSource(arguments.files.front()));
  const launch::Launch launch = launchFrom(arguments);
  const triage::Setup setup = setupFrom(arguments);
  std::vector<launch::Argument> result;
  const triage::Outcome outcome =
      require(triage::makeExecutors(setup)).runUnknown(code, launch, result);
  if (isBadInput(outcome.judgement)) refuse("{}", outcome.judgement.summary);

  Judgement judgement = triage::explain(outcome);
  if (arguments.has("sanitize") && isFinding(judgement.verdict))
    addSanitizer(judgement, setup, code, launch);
  std::string text = triage::describe(judgement);
  for (size_t position = 0; position < result.size(); ++position) {
    const auto* buffer = std::get_if<launch::Buffer>(&result[position]);
    if (buffer == nullptr) continue;
    if (const auto folder = arguments.text("save")) save(*folder, buffer->name, *buffer);
    if (result[position] != launch.arguments[position])
      text += showBuffer(*buffer, arguments.has("all"));
  }
  print(arguments, text, jsonOf(outcome, judgement));
  return exitStatusOf(judgement.verdict);
}

}  // namespace

Command execCommand() {
  return {.name = "exec",
          .files = Command::Files::One,
          .summary = "Run anyone's PTX with all checks",
          .example =
              "scale.ptx --grid 4 --block 128 --arg x.npy --arg 'f32[512]' --arg f32=2 --save out",
          .flags = {{{"grid", "X[,Y[,Z]]", "The blocks", Flag::Use::Required},
                     {"block", "X[,Y[,Z]]", "The threads of each block", Flag::Use::Required},
                     {"entry", "NAME", "The kernel, if the file has several"},
                     {"shared", "BYTES", "Dynamic shared memory"},
                     {"arg", "ARGUMENT", "x.npy, 'i32[128]' for an unwritten buffer, or i32=7",
                      Flag::Use::Repeated},
                     {"save", "DIR", "Save each buffer as DIR/argN.npy, from 0"},
                     {"all", "", "Show every cell of a long buffer"}},
                    executorFlags(),
                    {kSanitizeFlag}},
          .run = exec};
}

}  // namespace tilefuzz::harness
