#include "executor/pipes/lexer.h"

#include <algorithm>
#include <cctype>

namespace tilefuzz::executor::pipes {
namespace {

constexpr std::string_view kLongMarks[] = {"<<", "<=", ">=", "==", "!=", "&&",
                                           "||", "+=", "++", "--", "->"};
constexpr std::string_view kNamespace = "pto::";

bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool isWordy(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

size_t nameLength(std::string_view text) {
  size_t end = 0;
  while (end < text.size() && (isWordy(text[end]) || text.substr(end).starts_with("::")))
    end += isWordy(text[end]) ? 1 : 2;
  return end;
}

size_t numberLength(std::string_view text) {
  const bool isHex = text.starts_with("0x");
  const auto signsExponent = [&](size_t at) {
    return !isHex && (text[at] == '+' || text[at] == '-') && (text[at - 1] | 0x20) == 'e';
  };
  size_t end = 1;
  while (end < text.size() && (isWordy(text[end]) || text[end] == '.' || signsExponent(end))) ++end;
  return end;
}

size_t lengthThrough(std::string_view text, std::string_view closer, size_t from) {
  const size_t at = text.find(closer, from);
  return at == std::string_view::npos ? text.size() : at + closer.size();
}

}  // namespace

std::vector<Token> tokenize(std::string_view text) {
  using enum Token::Kind;
  std::vector<Token> tokens;
  int line = 1;
  while (!text.empty()) {
    size_t length = 1;
    if (text.starts_with("//")) {
      length = lengthThrough(text, "\n", 0);
    } else if (text.starts_with("/*")) {
      length = lengthThrough(text, "*/", 2);
    } else if (text.front() == '#') {
      length = lengthThrough(text, "\n", 0);
      std::string_view directive = text.substr(0, std::min(length, text.find("//")));
      directive = directive.substr(0, directive.find_last_not_of(" \t\r\n") + 1);
      if (!directive.starts_with("#include") && !directive.starts_with("#pragma"))
        tokens.push_back({Directive, directive, line});
    } else if (isDigit(text.front())) {
      length = numberLength(text);
      tokens.push_back({Number, text.substr(0, length), line});
    } else if (isWordy(text.front())) {
      length = nameLength(text);
      const size_t skipped = text.starts_with(kNamespace) ? kNamespace.size() : 0;
      tokens.push_back({Name, text.substr(skipped, length - skipped), line});
    } else if (std::isspace(static_cast<unsigned char>(text.front())) == 0) {
      if (text.front() == '"') length = lengthThrough(text, "\"", 1);
      if (std::ranges::count(kLongMarks, text.substr(0, 2)) > 0) length = 2;
      tokens.push_back({Mark, text.substr(0, length), line});
    }
    line += static_cast<int>(std::ranges::count(text.substr(0, length), '\n'));
    text.remove_prefix(length);
  }
  tokens.push_back({End, "the end of the text", line});
  return tokens;
}

}  // namespace tilefuzz::executor::pipes
