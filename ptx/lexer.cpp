#include "ptx/lexer.h"

#include <fmt/core.h>

#include <algorithm>

namespace tilefuzz::ptx {
namespace {

constexpr bool isDigit(char c) { return c >= '0' && c <= '9'; }

constexpr bool isNameChar(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || isDigit(c) || c == '_' || c == '$';
}

}  // namespace

Lexer::Lexer(std::string_view text) : text_(text) { take(); }

Token Lexer::take() {
  previous_ = next_;
  skipBlanks();
  const size_t start = position_;
  next_.location = here();
  next_.kind = scanToken();
  next_.text = text_.substr(start, position_ - start);
  return previous_;
}

bool Lexer::accept(std::string_view text) {
  if (!at(text)) return false;
  take();
  return true;
}

void Lexer::expect(std::string_view text) {
  if (!accept(text)) failExpecting(fmt::format("'{}'", text));
}

Token Lexer::expect(Token::Kind kind, std::string_view what) {
  if (!at(kind)) failExpecting(what);
  return take();
}

void Lexer::failExpecting(std::string_view what) const {
  const std::string found =
      at(Token::Kind::End) ? "the end of the file" : fmt::format("'{:.40}'", next_.text);
  throw SyntaxError{next_.location, fmt::format("expected {}, found {}", what, found)};
}

char Lexer::charAt(size_t offset) const {
  return position_ + offset < text_.size() ? text_[position_ + offset] : '\0';
}

Location Lexer::here() const { return {line_, static_cast<int>(position_ - lineStart_) + 1}; }

void Lexer::skipBlanks() {
  for (;;) {
    const char c = charAt(0);
    if (c == '\n') {
      lineStart_ = ++position_;
      ++line_;
    } else if (c == ' ' || c == '\t' || c == '\r' || c == '\f') {
      ++position_;
    } else if (c == '/' && charAt(1) == '/') {
      position_ = std::min(text_.find('\n', position_), text_.size());
    } else if (c == '/' && charAt(1) == '*') {
      skipBlockComment();
    } else {
      return;
    }
  }
}

void Lexer::skipBlockComment() {
  const size_t end = text_.find("*/", position_ + 2);
  if (end == std::string_view::npos) throw SyntaxError{here(), "this comment never ends"};
  for (; position_ < end + 2; ++position_) {
    if (text_[position_] != '\n') continue;
    lineStart_ = position_ + 1;
    ++line_;
  }
}

Token::Kind Lexer::scanToken() {
  const char c = charAt(0);
  // Compilers that hand PTX over as a C string leave its terminator in the file.
  if (position_ == text_.size() || (c == '\0' && position_ + 1 == text_.size()))
    return Token::Kind::End;
  if (isDigit(c)) {
    scanNumber();
    return Token::Kind::Number;
  }
  if (c == '"') {
    scanString();
    return Token::Kind::String;
  }
  if (isNameChar(c) || ((c == '%' || c == '.') && isNameChar(charAt(1)))) {
    ++position_;
    while (isNameChar(charAt(0))) {
      ++position_;
      if (c == '.' && charAt(0) == ':' && charAt(1) == ':') position_ += 2;
    }
    return c == '.' ? Token::Kind::DotName : Token::Kind::Name;
  }
  if (!std::string_view(",;:()[]{}<>+-*/%=!@|&^~").contains(c)) {
    throw SyntaxError{here(), c > ' ' && c <= '~'
                                  ? fmt::format("unexpected character '{}'", c)
                                  : fmt::format("unexpected byte {:#04x}: PTX is ASCII text",
                                                static_cast<uint8_t>(c))};
  }
  position_ += (c == '<' || c == '>') && charAt(1) == c ? 2 : 1;
  return Token::Kind::Punctuation;
}

void Lexer::scanNumber() {
  // Only in a decimal number does `e-` start an exponent: `0x1e-2` is a subtraction.
  const bool decimal = charAt(0) != '0' || !std::string_view("xXfFdD").contains(charAt(1));
  while (isNameChar(charAt(0)) || charAt(0) == '.') {
    const bool exponent = decimal && (charAt(0) == 'e' || charAt(0) == 'E');
    position_ += exponent && (charAt(1) == '-' || charAt(1) == '+') ? 2 : 1;
  }
}

void Lexer::scanString() {
  const Location start = here();
  for (++position_; charAt(0) != '"'; ++position_) {
    if (charAt(0) == '\\') ++position_;
    if (charAt(0) == '\n' || charAt(0) == '\0') throw SyntaxError{start, "this string never ends"};
  }
  ++position_;
}

}  // namespace tilefuzz::ptx
