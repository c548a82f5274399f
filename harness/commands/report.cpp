// tilefuzz report

#include <filesystem>

#include "campaign/folder.h"
#include "campaign/report/forms.h"
#include "diagnostic/file.h"
#include "harness/bad_input.h"
#include "harness/command.h"
#include "harness/output.h"

namespace tilefuzz::harness {
namespace {

namespace fs = std::filesystem;
using namespace campaign::report;

constexpr std::string_view kStandardOutput = "-";

struct Form {
  const char* flag;
  const char* key;
  const char* usualName;
  std::string (*write)(const History&);
};

constexpr Form kForms[] = {{"output", "html", "report.html", toHtml},
                           {"junit", "junit", "junit.xml", toJunit},
                           {"markdown", "markdown", "summary.md", toMarkdown}};

using Paths = std::map<const Form*, std::string>;

Paths pathsFrom(const Arguments& arguments, const std::string& folder) {
  Paths paths;
  for (const Form& form : kForms) {
    const std::optional<std::string> path = arguments.text(form.flag);
    if (!path) continue;
    if (std::error_code ignored; fs::equivalent(*path, campaign::storePathIn(folder), ignored))
      refuse("{} is the store; give --{} another file", *path, form.flag);
    for (const auto& [other, taken] : paths)
      if (taken == *path) refuse("--{} and --{} both name '{}'", other->flag, form.flag, *path);
    if (*path == kStandardOutput && arguments.has("json"))
      refuse("--json takes the standard output; give --{} a file", form.flag);
    paths[&form] = *path;
  }
  if (paths.empty())
    for (const Form& form : kForms) paths[&form] = fs::path(folder) / form.usualName;
  return paths;
}

int report(const Arguments& arguments) {
  const std::string& folder = arguments.files.front();
  const Paths paths = pathsFrom(arguments, folder);
  const History history = require(readHistory(folder));
  std::string account =
      fmt::format("night {}: {}\n", history.tonight().number, history.conclusion());
  std::optional<std::string> printed;
  json::Object object{{"night", history.tonight().number},
                      {"finished", history.tonight().finished}};
  for (const auto& [form, path] : paths) {
    if (path == kStandardOutput) {
      printed = form->write(history);
      continue;
    }
    require(writeFile(path, form->write(history)));
    account += fmt::format("wrote {}\n", path);
    object[form->key] = jsonText(path);
  }
  json::Object states;
  for (const campaign::State state : kStates)
    states[llvm::StringRef(nameOf(state))] = history.count(state);
  object["states"] = std::move(states);
  print(arguments, printed.value_or(account), std::move(object));
  return kExitClean;
}

}  // namespace

Command reportCommand() {
  return {.name = "report",
          .files = Command::Files::Folder,
          .summary = "Write a campaign's findings and trends as HTML, JUnit XML and Markdown",
          .example = "tilefuzz-out",
          .flags = {{{"output,o", "FILE", "The page (default: all three forms, in DIR)"},
                     {"junit", "FILE", "The JUnit XML"},
                     {"markdown", "FILE", "The summary for CI; '-' prints it"}}},
          .run = report};
}

}  // namespace tilefuzz::harness
