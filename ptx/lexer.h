// Splits PTX into tokens, for the parser alone.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "diagnostic/source.h"

namespace tilefuzz::ptx {

// Thrown while parsing. `parse` turns it into an `Error`.
struct SyntaxError {
  Location location;
  std::string message;
};

struct Token {
  enum class Kind : uint8_t { End, Name, DotName, Number, String, Punctuation };

  Kind kind = Kind::End;
  std::string_view text;  // Points into the source. That of a `DotName` starts with the dot.
  Location location;

  // Whether nothing, not even a space, stands between `earlier` and this token.
  [[nodiscard]] bool touches(const Token& earlier) const {
    return earlier.text.data() + earlier.text.size() == text.data();
  }
};

class Lexer {
 public:
  explicit Lexer(std::string_view text);

  [[nodiscard]] const Token& peek() const { return next_; }
  [[nodiscard]] const Token& previous() const { return previous_; }
  [[nodiscard]] bool at(Token::Kind kind) const { return next_.kind == kind; }
  [[nodiscard]] bool at(std::string_view text) const { return next_.text == text; }

  Token take();
  // Takes the next token if it has this text.
  bool accept(std::string_view text);
  void expect(std::string_view text);
  Token expect(Token::Kind kind, std::string_view what);

  // Throws "expected WHAT, found ...", at the next token.
  [[noreturn]] void failExpecting(std::string_view what) const;

 private:
  [[nodiscard]] char charAt(size_t offset) const;
  [[nodiscard]] Location here() const;
  void skipBlanks();
  void skipBlockComment();
  Token::Kind scanToken();
  void scanNumber();
  void scanString();

  std::string_view text_;
  size_t position_ = 0;
  size_t lineStart_ = 0;
  int line_ = 1;
  Token previous_;
  Token next_;
};

}  // namespace tilefuzz::ptx
