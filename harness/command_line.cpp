#include "harness/command_line.h"

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <filesystem>

#include "diagnostic/unknown_name.h"
#include "harness/bad_input.h"

namespace tilefuzz::harness {
namespace {

namespace fs = std::filesystem;
namespace po = boost::program_options;

std::string spelling(const Flag& flag) {
  const std::string shortName =
      flag.name.contains(',') ? fmt::format("-{}, ", flag.name.back()) : "";
  return fmt::format("{}--{}{}{}", shortName, longName(flag), flag.value.empty() ? "" : " ",
                     flag.value);
}

std::string usageOf(const Command& command) {
  std::string usage = fmt::format("tilefuzz {}", command.name);
  usage += std::array{"", " DIR", " SHELL", " FILE", " FILE...", " [FILE...]", " [TARGET...]"}
      [static_cast<size_t>(command.files)];
  for (const Flag& flag : flagsOf(command))
    if (flag.use == Flag::Use::Required) usage += " " + spelling(flag);
  return usage + " [OPTION...]";
}

std::vector<po::option> split(const Flags& flags, const std::vector<std::string>& words) {
  po::options_description description;
  std::vector<std::string> names;
  for (const Flag& flag : flags) {
    description.add_options()(std::string(flag.name).c_str(),
                              new po::untyped_value(/*zero_tokens=*/flag.value.empty()));
    names.push_back("--" + longName(flag));
  }
  try {
    // A script that abbreviates a flag would break when a later release adds a similar one.
    const int style = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
    return po::command_line_parser(words).options(description).style(style).run().options;
  } catch (const po::unknown_option& error) {
    const std::string given = error.get_option_name();
    refuse(unknownName("option", given.substr(0, given.find('=')),
                       std::vector<std::string_view>(names.begin(), names.end())));
  } catch (const po::error& error) {
    refuse("{}", error.what());
  }
}

void check(const Command& command, const Arguments& arguments) {
  for (const Flag& flag : flagsOf(command)) {
    const std::string name = longName(flag);
    if (flag.use == Flag::Use::Required && !arguments.has(name))
      refuse("{} needs {}", command.name, spelling(flag));
    if (flag.use != Flag::Use::Repeated && arguments.all(name).size() > 1)
      refuse("--{} is given more than once", name);
  }
  const size_t least =
      command.files >= Command::Files::Folder && command.files <= Command::Files::Many ? 1 : 0;
  if (arguments.files.size() < least)
    refuse("{} needs a {}", command.name,
           command.files == Command::Files::Folder  ? "folder"
           : command.files == Command::Files::Shell ? "shell"
                                                    : "file");
  if (arguments.files.size() > least && command.files <= Command::Files::One)
    refuse("unexpected argument '{}'", arguments.files[least]);
}

// Of an installed copy. A checkout has them at its top.
std::string whereTheManualIs() {
  std::error_code ignored;
  const fs::path binary = fs::read_symlink("/proc/self/exe", ignored);
  const fs::path data = (binary.parent_path() / TILEFUZZ_DATA_FROM_BINARY).lexically_normal();
  if (!fs::exists(data / "examples", ignored)) return "";
  return fmt::format("\nexamples/ and docs/ are in {}.\n", data.string());
}

}  // namespace

Flags flagsOf(const Command& command) {
  Flags flags;
  for (const Flags& group : command.flags) flags.insert(flags.end(), group.begin(), group.end());
  flags.push_back({"json", "", "Print one JSON object on standard output"});
  flags.push_back({"help,h", "", "Show this help"});
  return flags;
}

std::string longName(const Flag& flag) {
  return std::string(flag.name.substr(0, flag.name.find(',')));
}

Arguments parseArguments(const Command& command, const std::vector<std::string>& words) {
  try {
    Arguments arguments;
    for (const po::option& option : split(flagsOf(command), words)) {
      auto& values =
          option.position_key >= 0 ? arguments.files : arguments.flags[option.string_key];
      values.insert(values.end(), option.value.begin(), option.value.end());
    }
    if (!arguments.has("help")) check(command, arguments);
    return arguments;
  } catch (const BadInput& error) {
    refuse("{}\nusage: {}\n'tilefuzz {} --help' lists the options", error.what(), usageOf(command),
           command.name);
  }
}

std::string helpFor(const Command& command) {
  std::string help =
      fmt::format("{}.\n\nUsage: {}\n\nOptions:\n", command.summary, usageOf(command));
  constexpr size_t kColumn = 24;
  for (const Flag& flag : flagsOf(command)) {
    const std::string name = "  " + spelling(flag);
    const std::string gap = name.size() + 2 > kColumn ? "\n" + std::string(kColumn, ' ')
                                                      : std::string(kColumn - name.size(), ' ');
    help += fmt::format("{}{}{}{}\n", name, gap, flag.help,
                        flag.use == Flag::Use::Repeated ? " (may repeat)" : "");
  }
  help += fmt::format("\nExample:\n  tilefuzz {} {}\n", command.name, command.example);
  return command.example.contains("examples/") ? help + whereTheManualIs() : help;
}

std::string overviewOf(std::span<const Command> commands) {
  std::string help =
      "tilefuzz finds wrong code in GPU tile compilers.\n\n"
      "Usage: tilefuzz COMMAND [ARGUMENT...]\n\nCommands:\n";
  for (const Command& command : commands)
    help += fmt::format("  {:12}{}\n", command.name, command.summary);
  return help +
         "\nExit status: 0 nothing is wrong, 1 a finding, 2 bad input or an undefined program,\n"
         "125 rejected or not judged.\n\n"
         "Start with 'tilefuzz fuzz --time 1m'. 'tilefuzz COMMAND --help' gives a command's "
         "options\n"
         "and an example, and 'tilefuzz --version' the release.\n" +
         whereTheManualIs();
}

}  // namespace tilefuzz::harness
