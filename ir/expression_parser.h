// Reads expressions and types, and keeps the names in scope. Internal to the parser.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ir/lexer.h"
#include "ir/node.h"

namespace tilefuzz::ir {

// An expression as read. One made of literals alone is open: its context may still give it a type.
struct Parsed {
  Expr node;
  bool open = false;

  [[nodiscard]] Expr as(const Type& context) const;
};

class ExpressionParser {
 public:
  explicit ExpressionParser(Tokens& tokens) : tokens_(tokens) {}

  // A place in it is read, even at the top.
  Parsed value();
  // A place at the top stays a place.
  Expr place();
  ElementType elementType();
  // A scalar, a tile or a record.
  Type valueType();
  // Gives the open ones among `peers` the type of the others. Says whether all are still open.
  static bool unify(std::span<Parsed> peers);
  // Fails at the innermost node that breaks its type rule.
  static Node checked(Node node);

  void openScope() { scopes_.emplace_back(); }
  void closeScope() { scopes_.pop_back(); }
  void declare(const Variable& variable);
  [[nodiscard]] Variable lookUp(const Token& name) const;
  void declareFunction(const Token& name, const Variable& function);
  void declareRecord(const Token& name, std::shared_ptr<const Record> record);

 private:
  Parsed ternary();
  Parsed binary(int leastPrecedence);
  Parsed unary();
  Parsed postfix();
  Parsed primary();
  Parsed call(const Token& name);
  Parsed builtin(Op op, Location location);
  Expr shapedBuiltin(Op op);
  Expr castTo(ElementType element, Location location);
  Expr indexOf(Expr base);
  Expr indexPart();
  Expr fieldOf(const Expr& record);
  std::vector<Parsed> arguments();
  Shape shape();
  void checkUnused(const Token& name) const;

  Tokens& tokens_;
  std::vector<std::map<std::string, Variable, std::less<>>> scopes_;
  std::map<std::string, Variable, std::less<>> functions_;
  std::map<std::string, std::shared_ptr<const Record>, std::less<>> records_;
};

}  // namespace tilefuzz::ir
