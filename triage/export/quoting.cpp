#include "triage/export/quoting.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

namespace tilefuzz::triage {

using llvm::StringRef;

std::string commented(std::string_view marker, std::string_view text) {
  std::string result;
  for (const StringRef line : llvm::split(StringRef(text).rtrim(), '\n')) {
    std::string safe;
    bool inDirective = false;  // They are words in capitals, as "RUN:" and "CHECK-COUNT-2:".
    for (const char c : line.rtrim(" \t\\")) {
      if (c == ':' && inDirective) safe += ' ';
      inDirective = (llvm::isUpper(c) && !safe.empty() && llvm::isUpper(safe.back())) ||
                    (inDirective && c != ' ' && c != ':');
      safe += llvm::isPrint(c) ? c : '.';
    }
    result += fmt::format("{}{}{}\n", marker, safe.empty() ? "" : " ", safe);
  }
  return result;
}

std::string stringLiteral(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\')
      result += {'\\', c};
    else if (c == '\n')
      result += "\\n";
    else if (llvm::isPrint(c))
      result += c;
    else
      result += fmt::format("\\{:03o}", static_cast<unsigned char>(c));
  }
  return result + '"';
}

std::string rawStringLiteral(std::string_view text) {
  std::string delimiter = "text";
  for (int number = 1; text.contains(")" + delimiter); ++number) delimiter = std::to_string(number);
  return fmt::format("R\"{0}({1}){0}\"", delimiter, text);
}

// The fence is longer than any in the text.
std::string fenced(std::string_view language, std::string_view text) {
  std::string fence = "```";
  while (text.contains(fence)) fence += '`';
  return fmt::format("{0}{1}\n{2}\n{0}\n\n", fence, language, StringRef(text).rtrim().str());
}

}  // namespace tilefuzz::triage
