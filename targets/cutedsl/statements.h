// Scalar statements as Python.
#pragma once

#include "targets/cutedsl/expressions.h"
#include "targets/printing/code.h"

namespace tilefuzz::targets::cutedsl {

class Statements {
 public:
  Statements(Module& module, Code& code)
      : module_(module), style_(module.style()), code_(code), expressions_(module) {}

  void write(const ir::Stmt& statement);
  void function(const ir::Stmt& function);

 private:
  // Evaluates it now, and gives what stands for the result.
  ir::Expr pin(const ir::Expr& expr);
  ir::Expr pinIndices(const ir::Expr& target);
  void assign(const ir::Expr& target, const ir::Expr& value);
  void store(const ir::Stmt& statement);
  void branch(const ir::Stmt& statement, std::string_view keyword);
  void forLoop(const ir::Stmt& loop);
  void forAsWhile(const ir::Stmt& loop);
  void whileLoop(const ir::Expr& condition, const ir::Stmt& body);

  Module& module_;
  const Style& style_;
  Code& code_;
  Expressions expressions_;
  int64_t copies_ = 1;  // That the loops around this point make by unrolling.
};

}  // namespace tilefuzz::targets::cutedsl
