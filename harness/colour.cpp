#include "harness/colour.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <optional>

#include "harness/output.h"

namespace tilefuzz::harness {
namespace {

// ANSI's codes.
enum class Colour : uint8_t { Red = 31, Green = 32, Yellow = 33 };

std::string_view setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool wantsColour(std::FILE* stream) {
  if (!setting("NO_COLOR").empty()) return false;
  const std::string_view forced = setting("CLICOLOR_FORCE");
  if (!forced.empty() && forced != "0") return true;
  return isatty(fileno(stream)) != 0 && !setting("TERM").empty() && setting("TERM") != "dumb";
}

std::optional<Colour> colourOf(std::string_view label) {
  if (label == "error" || label.starts_with("new finding ") ||
      label.starts_with("returned finding "))
    return Colour::Red;
  if (label.starts_with("fixed finding ")) return Colour::Green;
  const std::optional<Verdict> verdict = parseVerdict(label);
  if (!verdict) return std::nullopt;
  if (isFinding(*verdict)) return Colour::Red;
  return exitStatusOf(*verdict) == kExitClean ? Colour::Green : Colour::Yellow;
}

// A label starts its line, or follows a path or a name, and ends at a colon or with the line.
std::string withColouredLabel(std::string_view line) {
  for (size_t start = 0; start < line.size() && line.front() != ' ';) {
    const size_t end = std::min(line.find(": ", start), line.size());
    const std::string_view label = line.substr(start, end - start);
    if (const std::optional<Colour> colour = colourOf(label))
      return fmt::format("{}\033[1;{}m{}\033[0m{}", line.substr(0, start),
                         static_cast<int>(*colour), label, line.substr(end));
    start = end + 2;
  }
  return std::string(line);
}

}  // namespace

std::string coloured(std::string_view text, std::FILE* stream) {
  if (!wantsColour(stream)) return std::string(text);
  std::string result;
  for (size_t end = 0; (end = text.find('\n')) != std::string_view::npos;
       text.remove_prefix(end + 1))
    result += withColouredLabel(text.substr(0, end)) + "\n";
  return result + withColouredLabel(text);
}

}  // namespace tilefuzz::harness
