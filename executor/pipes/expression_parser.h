// Reads types and expressions, and keeps the names that are in scope.
#pragma once

#include <cstddef>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "executor/pipes/lexer.h"
#include "executor/pipes/syntax.h"

namespace tilefuzz::executor::pipes {

class ExpressionParser {
 public:
  explicit ExpressionParser(std::string_view text) : tokens_(tokenize(text)) {}

 protected:
  // A variable, or else another name for a type.
  struct Name {
    std::string_view text;
    std::optional<Type> alias;
    int slot = 0;
  };

  // Counts a level of nesting, and refuses so many that the stack would overflow.
  class Deeper {
   public:
    explicit Deeper(ExpressionParser& parser);
    ~Deeper() { --parser_.depth_; }

   private:
    ExpressionParser& parser_;
  };

  [[nodiscard]] const Token& peek(size_t ahead = 0) const;
  const Token& take();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  std::string_view takeName();
  [[noreturn]] void refuseToken() const;

  [[nodiscard]] bool startsType(size_t ahead = 0) const;
  [[nodiscard]] Type type();
  [[nodiscard]] Expr expression();

  void declare(Name name);
  [[nodiscard]] size_t nameCount() const { return names_.size(); }
  // Forgets all but the first that were declared.
  void keepNames(size_t count);

  size_t position = 0;
  std::vector<std::string_view> called;

 private:
  [[nodiscard]] const Name* find(std::string_view text) const;
  [[nodiscard]] Type templateArgument();
  [[nodiscard]] Expr binary(int leastPrecedence);
  [[nodiscard]] Expr unary();
  [[nodiscard]] Expr primary();
  [[nodiscard]] Expr withArguments(Expr expr);

  std::vector<Token> tokens_;
  std::vector<Name> names_;
  std::unordered_map<std::string_view, std::vector<size_t>> positions_;  // Among `names_`.
  int depth_ = 0;
};

}  // namespace tilefuzz::executor::pipes
