// tilefuzz targets

#include <fmt/format.h>

#include <algorithm>

#include "harness/bad_input.h"
#include "harness/command.h"
#include "harness/output.h"
#include "targets/builtin/builtin.h"
#include "targets/external/environment.h"
#include "targets/registry.h"

namespace tilefuzz::harness {
namespace {

using Words = std::vector<std::string>;

constexpr size_t kWidth = 100;

// Indented, in lines that fit a terminal.
std::string wrapped(const Words& words) {
  std::string text;
  size_t used = kWidth;
  for (const std::string& word : words) {
    if (used + word.size() >= kWidth) {
      text += "\n ";
      used = 1;
    }
    text += " " + word;
    used += word.size() + 1;
  }
  return text + "\n";
}

int listAll(const Arguments& arguments) {
  std::string text = fmt::format("{:10} our own compiler\n", targets::kBuiltinName);
  json::Array list{
      json::Object{{"name", llvm::StringRef(targets::kBuiltinName)}, {"installed", json::Array()}}};
  for (const targets::KnownTarget& known : targets::knownTargets()) {
    const Words installed = targets::installedReleases(known.name);
    text += fmt::format("{:10} after '@': {}\n", known.name, known.takes);
    if (!installed.empty())
      text += fmt::format("{:10} installed: {}\n", "", fmt::join(installed, ", "));
    list.push_back(json::Object{{"name", known.name}, {"installed", installed}});
  }
  text += fmt::format(
      "\nReleases are kept in {}.\n"
      "'tilefuzz targets NAME@VERSION' installs one, and shows what it can express.\n",
      targets::cacheFolder());
  print(arguments, text,
        json::Object{{"targets", std::move(list)}, {"cache", jsonText(targets::cacheFolder())}});
  return kExitClean;
}

void describeCapabilities(const ir::Capabilities& capabilities, std::string& text,
                          json::Object& object) {
  Words forms;
  for (const ir::Form form : ir::allForms())
    if (capabilities.has(form)) forms.push_back(form.name());
  text += fmt::format("threads: {} to {}\nforms:{}", capabilities.minThreads,
                      capabilities.maxThreads, wrapped(forms));
  json::Array without;
  for (const ir::Omission& omission : capabilities.omissions) {
    Words names;
    Words types;
    for (const ir::Form form : omission.forms) names.push_back(form.name());
    for (const ElementType element : omission.elements) types.emplace_back(nameOf(element));
    text += fmt::format("{}  {}{}{}: {}\n", without.empty() ? "left out:\n" : "",
                        fmt::join(names, ", "), types.empty() ? "" : " on ", fmt::join(types, ", "),
                        omission.reason);
    without.push_back(
        json::Object{{"forms", names}, {"types", types}, {"reason", omission.reason}});
  }
  object["threads"] = {capabilities.minThreads, capabilities.maxThreads};
  object["forms"] = forms;
  object["without"] = std::move(without);
}

json::Object describe(const targets::Target& target, std::string& text) {
  const targets::Identity identity = target.identify();
  json::Object object{{"name", jsonText(identity.name)},
                      {"version", jsonText(identity.version)},
                      {"build", jsonText(identity.build)},
                      {"passes", target.passes()}};
  text += fmt::format("{} {}, build {}\n", identity.name, identity.version, identity.build);
  describeCapabilities(target.capabilities(), text, object);
  if (!target.passes().empty()) text += "passes:" + wrapped(target.passes());
  text += "options:\n";
  json::Array options;
  for (const targets::OptionInfo& option : target.optionTable()) {
    text += fmt::format("  {:32} {}\n", option.key, option.help);
    if (!option.values.empty())
      text += fmt::format("  {:32}   {}\n", "", fmt::join(option.values, ", "));
    options.push_back(json::Object{{"name", jsonText(option.key)},
                                   {"help", option.help},
                                   {"values", option.values},
                                   {"chance", option.chance}});
  }
  object["options"] = std::move(options);
  return object;
}

int targetsMain(const Arguments& arguments) {
  if (arguments.files.empty()) return listAll(arguments);
  std::string text;
  json::Array list;
  for (const std::string& spec : arguments.files) {
    if (!text.empty()) text += "\n";
    list.push_back(describe(*require(targets::makeTarget(spec, {})), text));
  }
  print(arguments, text, json::Object{{"targets", std::move(list)}});
  return kExitClean;
}

}  // namespace

Command targetsCommand() {
  return {.name = "targets",
          .files = Command::Files::Targets,
          .summary = "List the compilers, or install releases and show what they can express",
          .example = "triton@3.6.0",
          .run = targetsMain};
}

}  // namespace tilefuzz::harness
