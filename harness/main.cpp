// Picks the command, and turns bad input into a message and an exit status.

#include <algorithm>
#include <cstdio>

#include "diagnostic/unknown_name.h"
#include "executor/gpu/sanitizer.h"
#include "harness/bad_input.h"
#include "harness/command_line.h"
#include "harness/completion.h"
#include "harness/output.h"

namespace tilefuzz::harness {
namespace {

const Command& findCommand(std::span<const Command> commands, const std::string& name) {
  const auto found = std::ranges::find(commands, name, &Command::name);
  if (found != commands.end()) return *found;
  std::vector<std::string_view> names;
  for (const Command& command : commands) names.push_back(command.name);
  if (name.starts_with('-'))
    refuse("the command comes first, not '{}'; 'tilefuzz --help' lists them", name);
  refuse(unknownName("command", name, names));
}

int dispatch(const std::vector<std::string>& words) {
  const std::vector<Command> commands = {
      fuzzCommand(),    runCommand(),    reduceCommand(), bisectCommand(),     exportCommand(),
      compareCommand(), genCommand(),    evalCommand(),   compileCommand(),    execCommand(),
      proveCommand(),   packCommand(),   mergeCommand(),  reportCommand(),     benchCommand(),
      targetsCommand(), faultsCommand(), doctorCommand(), completionCommand(), workerCommand()};
  if (words.empty()) {
    fmt::print(stderr, "{}", overviewOf(commands));
    return kExitBadInput;
  }
  const std::string& first = words.front();
  if (first == "--version") {
    fmt::print("tilefuzz " TILEFUZZ_VERSION "\n");
    return kExitClean;
  }
  if (first == "complete") {
    fmt::print("{}", completionsOf(commands, std::span(words).subspan(1)));
    return kExitClean;
  }
  if (first == "help" || first == "--help" || first == "-h") {
    fmt::print("{}",
               words.size() > 1 ? helpFor(findCommand(commands, words[1])) : overviewOf(commands));
    return kExitClean;
  }
  const Command& command = findCommand(commands, first);
  const Arguments arguments = parseArguments(command, {words.begin() + 1, words.end()});
  if (!arguments.has("help")) return command.run(arguments);
  fmt::print("{}", helpFor(command));
  return kExitClean;
}

int runProgram(const std::vector<std::string>& words) {
  try {
    const int status = dispatch(words);
    if (std::fflush(stdout) != 0) refuse(systemFailure("cannot write the output"));
    return status;
  } catch (const BadInput& error) {
    printError(error.what());
    if (std::ranges::count(words, "--json") > 0) printJson(jsonOf(badInput(error.what())));
    return kExitBadInput;
  }
}

}  // namespace
}  // namespace tilefuzz::harness

int main(int argc, char** argv) {
  try {
    if (const auto status = tilefuzz::executor::gpu::replayIfAsked(argc, argv)) return *status;
    return tilefuzz::harness::runProgram({argv + 1, argv + argc});
  } catch (const std::exception& error) {  // Such as running out of memory.
    std::fprintf(stderr, "tilefuzz: error: %s\n", error.what());
    return tilefuzz::harness::kExitBadInput;
  }
}
