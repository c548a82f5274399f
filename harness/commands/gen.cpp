// tilefuzz gen

#include "campaign/task.h"
#include "harness/bad_input.h"
#include "harness/output.h"
#include "harness/setup_flags.h"
#include "ir/printer.h"

namespace tilefuzz::harness {
namespace {

int gen(const Arguments& arguments) {
  const triage::Setup setup = setupFrom(arguments);
  const auto target = require(triage::makeTarget(setup));
  const ir::Kernel kernel =
      targets::withOptions(campaign::programAt(*arguments.number("seed", 0, UINT64_MAX),
                                               arguments.number("index").value_or(0), *target,
                                               executor::kNewestSimulatedChip),
                           setup.options);
  const std::string text = ir::print(kernel);
  print(arguments, text,
        json::Object{{"program", text}, {"statements", ir::countStatements(kernel)}});
  return kExitClean;
}

}  // namespace

Command genCommand() {
  return {.name = "gen",
          .summary = "Print one generated program",
          .example = "--seed 7 > program.tile",
          .flags = {{{"seed", "N", "The seed of a campaign", Flag::Use::Required},
                     {"index", "N", "Which of that campaign's programs (default: 0)"}},
                    targetFlags()},
          .run = gen};
}

}  // namespace tilefuzz::harness
