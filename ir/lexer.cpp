#include "ir/lexer.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>

namespace tilefuzz::ir {
namespace {

constexpr int kMaxNesting = 200;

// Longer symbols come first.
constexpr auto kSymbols = std::to_array<std::string_view>(
    {"<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=", "-=", "*=", "/=", "%=",
     "&=",  "|=",  "^=", "+:", "..", "->", "+",  "-",  "*",  "/",  "%",  "&",  "|",  "^",  "~",
     "!",   "<",   ">",  "=",  "?",  ":",  ";",  ",",  ".",  "(",  ")",  "[",  "]",  "{",  "}"});

bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool isWordPart(char c) { return isDigit(c) || c == '_' || ((c | 32) >= 'a' && (c | 32) <= 'z'); }

class Lexer {
 public:
  explicit Lexer(std::string_view text) : text_(text) {}

  Token next() {
    skipBlanks();
    start_ = end_;
    if (end_ == text_.size()) return token(Token::Kind::End);
    if (isDigit(peek())) return number();
    if (peek() == '"') return string();
    if (isWordPart(peek())) {
      skipWhile(isWordPart);
      return token(Token::Kind::Word);
    }
    for (const std::string_view symbol : kSymbols) {
      if (!rest().starts_with(symbol)) continue;
      end_ += symbol.size();
      return token(Token::Kind::Symbol);
    }
    if (peek() == '#') fail("unexpected '#'; a comment starts with '//'");
    if (peek() > ' ' && peek() < 127) fail(fmt::format("unexpected '{}'", peek()));
    fail(fmt::format("unexpected byte 0x{:02X}; outside comments a program is plain ASCII",
                     static_cast<uint8_t>(peek())));
  }

 private:
  [[nodiscard]] std::string_view rest() const { return text_.substr(end_); }
  [[nodiscard]] char peek(size_t ahead = 0) const {
    return end_ + ahead < text_.size() ? text_[end_ + ahead] : '\0';
  }
  [[nodiscard]] Location location() const {
    return {line_, static_cast<int>(start_ - lineStart_) + 1};
  }
  [[nodiscard]] Token token(Token::Kind kind, Number number = {}) const {
    return {kind, text_.substr(start_, end_ - start_), location(), number};
  }
  [[noreturn]] void fail(std::string message) const {
    throw SyntaxError{location(), std::move(message)};
  }

  void skipWhile(bool (*matches)(char)) {
    while (end_ < text_.size() && matches(peek())) ++end_;
  }

  void skipBlanks() {
    constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
    while (end_ < text_.size()) {
      // A program pasted from a bug report may bring its Markdown fence and no-break spaces.
      if (rest().starts_with("//") || rest().starts_with("```")) {
        skipWhile([](char c) { return c != '\n'; });
      } else if (rest().starts_with(kNoBreakSpace)) {
        end_ += kNoBreakSpace.size();
      } else if (peek() == '\n') {
        ++line_;
        lineStart_ = ++end_;
      } else if (peek() == ' ' || peek() == '\t' || peek() == '\r' || peek() == '\f') {
        ++end_;
      } else {
        return;
      }
    }
  }

  Token number() {
    skipWhile(isWordPart);
    if (peek() == '.' && peek(1) != '.') return floatNumber();
    std::string_view digits = token(Token::Kind::Number).text;
    const bool hexadecimal = digits.starts_with("0x") || digits.starts_with("0X");
    if (hexadecimal) digits.remove_prefix(2);
    return token(Token::Kind::Number, Integer{convert<uint64_t>(digits, hexadecimal ? 16 : 10)});
  }

  Token floatNumber() {
    ++end_;
    if (!isDigit(peek())) fail("a float needs digits on both sides of its point, as in 1.0");
    skipWhile(isDigit);
    if ((peek() | 32) == 'e' && (peek(1) == '-' || peek(1) == '+')) end_ += 2;
    skipWhile(isWordPart);
    return token(Token::Kind::Number, convert<double>(token(Token::Kind::Number).text));
  }

  template <class T, class... Base>
  [[nodiscard]] T convert(std::string_view digits, Base... base) const {
    T value{};
    const auto [stop, code] = std::from_chars(digits.begin(), digits.end(), value, base...);
    if (code == std::errc::result_out_of_range) fail("this number does not fit any type");
    if (code != std::errc() || stop != digits.end())
      fail("malformed number; write it like 12, 0xFF, 1.5 or 1.0e-3, with no suffix");
    return value;
  }

  Token string() {
    for (++end_; peek() != '"'; ++end_) {
      if (peek() == '\\' && (peek(1) == '"' || peek(1) == '\\')) ++end_;
      if (peek() == '\n' || end_ >= text_.size()) fail("this string does not end on its line");
    }
    ++end_;
    return token(Token::Kind::String);
  }

  std::string_view text_;
  size_t start_ = 0;
  size_t end_ = 0;
  size_t lineStart_ = 0;
  int line_ = 1;
};

}  // namespace

std::string Token::contents() const {
  std::string result;
  for (size_t i = 1; i + 1 < text.size(); ++i) {
    if (text[i] == '\\' && (text[i + 1] == '"' || text[i + 1] == '\\')) ++i;
    result += text[i];
  }
  return result;
}

bool isReserved(std::string_view word) {
  static constexpr auto kWords = std::to_array<std::string_view>(
      {"let", "var", "shared", "view", "if", "else", "for", "while", "barrier", "return", "true",
       "false", "inf", "none", "thread", "block", "subblock"});
  return std::ranges::find(kWords, word) != kWords.end();
}

bool isBuiltIn(std::string_view word) {
  return parseElementType(word) || findSourceOp(Syntax::Call, word) ||
         word == infoOf(Op::Bitcast).spelling || word == infoOf(Op::MaskedStore).spelling;
}

Tokens::Tokens(std::string_view text) {
  Lexer lexer(text);
  do {
    tokens_.push_back(lexer.next());
  } while (tokens_.back().kind != Token::Kind::End);
}

const Token& Tokens::peek(size_t ahead) const {
  return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
}

const Token& Tokens::take() {
  const Token& token = peek();
  if (token.kind != Token::Kind::End) ++next_;
  return token;
}

bool Tokens::accept(std::string_view text) {
  if (!at(text)) return false;
  take();
  return true;
}

const Token& Tokens::expect(std::string_view text) {
  if (!at(text)) failExpecting(fmt::format("'{}'", text));
  return take();
}

const Token& Tokens::expect(Token::Kind kind, std::string_view what) {
  if (peek().kind != kind) failExpecting(what);
  return take();
}

const Token& Tokens::expectName(std::string_view what) {
  if (isReserved(peek().text))
    throw SyntaxError{peek().location,
                      fmt::format("'{}' is a reserved word and cannot be {}", peek().text, what)};
  return expect(Token::Kind::Word, what);
}

Number Tokens::expectNumber(std::string_view what) {
  const bool negative = accept("-");
  const Number magnitude = accept("inf") ? Number(std::numeric_limits<double>::infinity())
                                         : expect(Token::Kind::Number, what).number;
  return std::visit([&](auto value) { return Number(negative ? -value : value); }, magnitude);
}

Integer Tokens::expectInteger(std::string_view what) {
  const Location location = peek().location;
  const Number number = expectNumber(what);
  if (!std::holds_alternative<Integer>(number))
    throw SyntaxError{location, fmt::format("{} must be an integer", what)};
  return std::get<Integer>(number);
}

int64_t Tokens::expectSize(std::string_view what) {
  const Location location = peek().location;
  const Integer value = expectInteger(what);
  if (value < INT32_MIN || value > INT32_MAX)
    throw SyntaxError{location, fmt::format("this is too large for {}", what)};
  return static_cast<int64_t>(value);
}

void Tokens::failExpecting(std::string_view what) const {
  const Token& found = peek();
  const bool ended = found.kind == Token::Kind::End;
  Location location = found.location;
  // What is missing at the end of a line belongs there, not on the next.
  if (next_ > 0 && (ended || what == "';'")) {
    const Token& last = tokens_[next_ - 1];
    location = {last.location.line, last.location.column + static_cast<int>(last.text.size())};
  }
  throw SyntaxError{location,
                    fmt::format("expected {}, got {}", what,
                                ended ? "the end of the file" : fmt::format("'{}'", found.text))};
}

Tokens::Nesting::Nesting(Tokens& tokens) : tokens_(tokens) {
  if (++tokens.nesting_ > kMaxNesting)
    throw SyntaxError{tokens.peek().location,
                      fmt::format("this is nested more than {} deep", kMaxNesting)};
}

}  // namespace tilefuzz::ir
