#include "tests/executor/answers/forms.h"

#include <cmath>
#include <sstream>
#include <utility>

#include "diagnostic/file.h"

namespace tilefuzz::answers {
namespace {

// Expands the pattern up to the end of the alternative that it begins in.
std::vector<std::string> expand(std::string_view& pattern) {
  std::vector<std::string> texts = {""};
  while (!pattern.empty() && pattern[0] != '|' && pattern[0] != '>') {
    std::vector<std::string> choices;
    if (pattern[0] != '<')
      choices.emplace_back(1, pattern[0]);
    else
      while (pattern.at(0) != '>') {
        pattern.remove_prefix(1);
        for (std::string& choice : expand(pattern)) choices.push_back(std::move(choice));
      }
    pattern.remove_prefix(1);
    for (const std::string& text : std::exchange(texts, {}))
      for (const std::string& choice : choices) texts.push_back(text + choice);
  }
  return texts;
}

Family parseFamily(const std::string& section, const std::string& line) {
  Family family{.section = section};
  std::vector<std::string>* list = &family.patterns;
  std::istringstream words(line);
  for (std::string word; words >> word;) {
    const auto number = [&] { return std::stod(word.substr(word.find_first_of("=_") + 1)); };
    if (word == ":")
      list = &family.results;
    else if (word == "=")
      list = &family.operands;
    else if (word == "any-nan")
      family.tolerance.anyNan = true;
    else if (word.starts_with("sm_"))
      family.chip = static_cast<int>(number());
    else if (word.starts_with("ulps="))
      family.tolerance.ulps = number();
    else if (word.starts_with("relative="))
      family.tolerance.relative = std::exp2(number());
    else if (word.starts_with("absolute="))
      family.tolerance.absolute = std::exp2(number());
    else
      list->push_back(word);
  }
  return family;
}

std::string remarks(const Family& family) {
  const Tolerance& tolerance = family.tolerance;
  std::string text = family.chip > 80 ? fmt::format("; sm_{}", family.chip) : "";
  if (tolerance.ulps > 0) text += fmt::format("; {} ulp", tolerance.ulps);
  if (tolerance.relative > 0)
    text += fmt::format("; 2^{:.5g} relative", std::log2(tolerance.relative));
  if (tolerance.absolute > 0)
    text += fmt::format("; 2^{:.5g} absolute", std::log2(tolerance.absolute));
  return tolerance.anyNan ? text + "; any NaN for another" : text;
}

}  // namespace

std::string replaceAll(std::string text, const std::string& from, const std::string& to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

std::vector<std::string> Family::forms() const {
  std::vector<std::string> all;
  for (std::string_view pattern : patterns)
    for (std::string& form : expand(pattern)) all.push_back(std::move(form));
  return all;
}

Result<std::vector<Family>> readFamilies() {
  const Result<std::string> text = readFile("tests/executor/answers/forms.txt");
  if (!text) return std::unexpected(text.error());
  std::vector<Family> families;
  std::vector<std::pair<std::string, std::string>> shorthands;
  std::string section;
  std::istringstream lines(*text);
  for (std::string line; std::getline(lines, line);) {
    for (const auto& [name, meaning] : shorthands) line = replaceAll(line, name, meaning);
    if (line.empty() || line.starts_with("//")) continue;
    if (line.starts_with('$'))
      shorthands.emplace_back(line.substr(0, line.find(' ')), line.substr(line.find(" = ") + 3));
    else if (line.starts_with("# "))
      section = line.substr(2);
    else if (line.starts_with("  ^"))
      families.back().prelude += line.substr(4) + "\n";
    else if (line.starts_with(' '))
      families.back().body += line + "\n";
    else
      families.push_back(parseFamily(section, line));
  }
  return families;
}

std::string describe(const std::vector<Family>& families) {
  std::string page = R"(# PTX forms checked against a GPU

The [conformance test](gpu.md#conformance) runs every form on this page. `<a|b>` is a choice, and
`~` adds a note on the operands or the state space. A form is compared bit for bit unless an error
is given. `gpu_answers list` writes this page.
)";
  std::string section;
  for (const Family& family : families) {
    if (family.section != section) page += fmt::format("\n## {}\n\n", section = family.section);
    page += "-";
    for (const std::string& pattern : family.patterns) page += fmt::format(" `{}`", pattern);
    page += fmt::format(" ({}{})\n", family.forms().size(), remarks(family));
  }
  return page;
}

}  // namespace tilefuzz::answers
