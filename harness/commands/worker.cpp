// tilefuzz worker

#include <iostream>

#include "harness/bad_input.h"
#include "harness/command.h"
#include "harness/output.h"
#include "targets/builtin/builtin.h"
#include "targets/external/server.h"

namespace tilefuzz::harness {
namespace {

int worker(const Arguments& arguments) {
  const auto target = require(targets::makeBuiltin(arguments.all("fault")));
  for (std::string line; std::getline(std::cin, line);)
    std::cout << targets::answerRequest(*target, line) << '\n' << std::flush;
  return kExitClean;
}

}  // namespace

Command workerCommand() {
  return {.name = "worker",
          .summary = "Serve the built-in compiler to another tilefuzz, for --target builtin@PATH",
          .example = "< requests.jsonl",
          .flags = {{{"fault", "NAME", "Switch on a planted bug", Flag::Use::Repeated}}},
          .run = worker};
}

}  // namespace tilefuzz::harness
