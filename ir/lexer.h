// The tokens of a `.tile` text, and a cursor over them. Internal to this folder.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ir/node.h"

namespace tilefuzz::ir {

// Unwinds the parser to `parse`, which turns it into an error value.
struct SyntaxError {
  Location location;
  std::string message;
};

struct Token {
  enum class Kind : uint8_t { Word, Number, String, Symbol, End };

  Kind kind;
  std::string_view text;
  Location location;
  Number number;

  // A string's text, without its quotes and escapes.
  [[nodiscard]] std::string contents() const;
};

// Words that cannot name anything.
[[nodiscard]] bool isReserved(std::string_view word);
// Words that mean something before a '(', and so cannot name a function or a record.
[[nodiscard]] bool isBuiltIn(std::string_view word);

class Tokens {
 public:
  // The text must outlive the tokens.
  explicit Tokens(std::string_view text);

  [[nodiscard]] const Token& peek(size_t ahead = 0) const;
  [[nodiscard]] bool at(std::string_view text) const { return peek().text == text; }
  const Token& take();
  bool accept(std::string_view text);
  const Token& expect(std::string_view text);
  // `what` completes "expected …".
  const Token& expect(Token::Kind kind, std::string_view what);
  const Token& expectName(std::string_view what);
  Number expectNumber(std::string_view what);
  Integer expectInteger(std::string_view what);
  // An extent, an axis or a count, which must fit 32 bits.
  int64_t expectSize(std::string_view what);
  [[noreturn]] void failExpecting(std::string_view what) const;

  // Reads items with commas between, up to and including `close`.
  template <class ReadItem>
  void list(std::string_view close, ReadItem readItem) {
    while (!accept(close)) {
      readItem();
      if (!accept(",") && !at(close)) failExpecting(fmt::format("',' or '{}'", close));
    }
  }

  // Guards the stack: hold one for as long as a nested construct is being read.
  class Nesting {
   public:
    explicit Nesting(Tokens& tokens);
    ~Nesting() { --tokens_.nesting_; }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;

   private:
    Tokens& tokens_;
  };

 private:
  std::vector<Token> tokens_;
  size_t next_ = 0;
  int nesting_ = 0;
};

}  // namespace tilefuzz::ir
