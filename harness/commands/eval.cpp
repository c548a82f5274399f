// tilefuzz eval

#include "harness/bad_input.h"
#include "harness/evidence.h"
#include "harness/launch_text.h"
#include "harness/output.h"
#include "ir/parser.h"
#include "oracle/interpreter.h"
#include "triage/describe.h"

namespace tilefuzz::harness {
namespace {

int eval(const Arguments& arguments) {
  const Source source = require(readSource(arguments.files.front()));
  const Judged<oracle::Expectation> expectation = oracle::interpret(require(ir::parse(source)));
  if (!expectation) {
    Judgement judgement = expectation.error();
    addPlace(judgement, source);
    print(arguments, triage::describe(judgement), jsonOf(judgement));
    return exitStatusOf(judgement.verdict);
  }
  std::string text;
  for (const oracle::ExpectedBuffer& expected : expectation->buffers) {
    const launch::Buffer buffer = expected.logical();
    if (const auto folder = arguments.text("save")) save(*folder, buffer.name, buffer);
    if (buffer.access != launch::Access::In) text += showBuffer(buffer, arguments.has("all"));
  }
  json::Object object = jsonOf(Judgement());
  object["steps"] = expectation->steps;
  print(arguments, text, std::move(object));
  return kExitClean;
}

}  // namespace

Command evalCommand() {
  return {.name = "eval",
          .files = Command::Files::One,
          .summary = "Compute a program's right answer with the interpreter alone",
          .example = "examples/ternary.tile --save answer",
          .flags = {{{"save", "DIR", "Save each buffer as DIR/NAME.npy"},
                     {"all", "", "Show every cell of a long buffer"}}},
          .run = eval};
}

}  // namespace tilefuzz::harness
