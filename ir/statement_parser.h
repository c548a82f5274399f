// Reads statements and blocks. Internal to the parser.
#pragma once

#include <vector>

#include "ir/expression_parser.h"

namespace tilefuzz::ir {

class StatementParser {
 public:
  StatementParser(Tokens& tokens, ExpressionParser& expressions)
      : tokens_(tokens), expressions_(expressions) {}

  // With its braces, in a scope of its own.
  Stmt block();
  // Up to a '}' or a 'return', in the current scope.
  Stmt statements();

 private:
  Stmt statement();
  Stmt simpleStatement();
  Stmt binding(Op op);
  Stmt sharedBuffer();
  Stmt assignmentOrCall();
  Stmt branch();
  Stmt forLoop();
  std::vector<Hint> hints(Op statement);

  Tokens& tokens_;
  ExpressionParser& expressions_;
};

}  // namespace tilefuzz::ir
