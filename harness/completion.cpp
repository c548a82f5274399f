#include "harness/completion.h"

#include <algorithm>

#include "compiler/chips.h"
#include "compiler/compiler.h"
#include "diagnostic/unknown_name.h"
#include "harness/bad_input.h"
#include "harness/command_line.h"
#include "harness/output.h"
#include "targets/builtin/builtin.h"
#include "targets/external/environment.h"
#include "targets/registry.h"

namespace tilefuzz::harness {
namespace {

struct Script {
  std::string_view file;  // Its extension names the shell.
  std::string_view text;
};

constexpr Script kScripts[] = {
#include "completion_scripts.inc"
};

std::vector<std::string_view> shells() {
  std::vector<std::string_view> names;
  for (const Script& script : kScripts)
    names.push_back(script.file.substr(script.file.find('.') + 1));
  return names;
}

struct Offer {
  std::string word;
  std::string_view meaning;
};

using Offers = std::vector<Offer>;

constexpr const char* kFiles = ":files";
constexpr const char* kFolders = ":folders";

Offers plain(const std::vector<std::string_view>& words) {
  Offers offers;
  for (const std::string_view word : words) offers.push_back({std::string(word)});
  return offers;
}

Offers targetNames() {
  Offers offers = plain({targets::kBuiltinName});
  for (const targets::KnownTarget& known : targets::knownTargets()) {
    offers.push_back({known.name});
    for (const std::string& release : targets::installedReleases(known.name))
      offers.push_back({fmt::format("{}@{}", known.name, release)});
  }
  return offers;
}

Offers valuesOf(const Flag& flag) {
  const std::string name = longName(flag);
  Offers offers;
  if (name == "fault")
    for (const compiler::FaultInfo& fault : compiler::allFaults())
      offers.push_back({std::string(fault.name), fault.description});
  if (name == "arch")
    for (const compiler::Chip& chip : compiler::kChips) offers.push_back({std::string(chip.name)});
  if (name == "passes") return plain(compiler::passNames());
  if (name == "executor") return plain({"auto", "sim", "gpu", "both", "pipes"});
  if (name == "emit") return plain({"source", "tile", "llvm", "ptx"});
  if (name == "as") return plain({"lit", "python", "cuda", "issue"});
  if (name == "target" || flag.value == "TARGET") return targetNames();
  if (flag.value == "DIR") return plain({kFolders});
  if (flag.value == "FILE" || flag.value == "ARGUMENT" || flag.value.contains("PATH"))
    return plain({kFiles});
  return offers;
}

Offers operandsOf(const Command& command) {
  if (command.files == Command::Files::Shell) return plain(shells());
  if (command.files == Command::Files::Targets) return targetNames();
  return plain({command.files == Command::Files::Folder ? kFolders : kFiles});
}

// `words` follow the command's name.
Offers offersFor(const Command& command, std::span<const std::string> words) {
  const Flags flags = flagsOf(command);
  const std::string& last = words.back();
  const std::string before = words.size() > 1 ? words[words.size() - 2] : "";
  Offers names;
  for (const Flag& flag : flags) {
    const std::string name = "--" + longName(flag);
    names.push_back({name, flag.help});
    if (flag.value.empty()) continue;
    if (before == name || (flag.name.contains(',') && before == std::string{'-', flag.name.back()}))
      return valuesOf(flag);
    if (!last.starts_with(name + "=")) continue;
    Offers values = valuesOf(flag);
    for (Offer& value : values)
      if (!value.word.starts_with(':')) value.word.insert(0, name + "=");
    return values;
  }
  return last.starts_with('-') || command.files == Command::Files::None ? names
                                                                        : operandsOf(command);
}

int printScript(const Arguments& arguments) {
  const std::string& shell = arguments.files.front();
  const Script* found = std::ranges::find(kScripts, "tilefuzz." + shell, &Script::file);
  if (found == std::end(kScripts)) refuse(unknownName("shell", shell, shells()));
  const std::string script(found->text);
  print(arguments, script, json::Object{{"text", script}});
  return kExitClean;
}

}  // namespace

Command completionCommand() {
  return {.name = "completion",
          .files = Command::Files::Shell,
          .summary = "Print the script with which bash, zsh or fish completes these commands",
          .example = "bash > ~/.local/share/bash-completion/completions/tilefuzz",
          .run = printScript};
}

std::string completionsOf(std::span<const Command> commands, std::span<const std::string> words) {
  if (words.empty()) return "";
  Offers offers;
  if (words.size() == 1 || (words.size() == 2 && words.front() == "help")) {
    for (const Command& command : commands)
      offers.push_back({std::string(command.name), command.summary});
    if (words.size() == 1 && words.back().starts_with('-')) offers = plain({"--help", "--version"});
  } else if (const auto command = std::ranges::find(commands, words.front(), &Command::name);
             command != commands.end()) {
    offers = offersFor(*command, words.subspan(1));
  }
  std::string text;
  for (const auto& [word, meaning] : offers)
    if (word.starts_with(':') || word.starts_with(words.back()))
      text += fmt::format("{}{}{}\n", word, meaning.empty() ? "" : "\t", meaning);
  return text;
}

}  // namespace tilefuzz::harness
