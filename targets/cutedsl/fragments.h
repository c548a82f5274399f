// Writes a short loop as arithmetic on TensorSSA values, each of which holds all its turns.
//
//   for j in 0..4 { o[t + j] = a[t + j] * 2; }   =>   part(o, t).store(part(a, t).load() * 2)
//
// Cells a fixed distance apart are a tensor of their own. What the DSL has no vector form for is
// computed cell by cell, into a register fragment.
#pragma once

#include <optional>
#include <string>

#include "targets/cutedsl/expressions.h"
#include "targets/cutedsl/vector_loop.h"
#include "targets/printing/code.h"

namespace tilefuzz::targets::cutedsl {

class Fragments {
 public:
  Fragments(const VectorLoop& loop, Module& module, Expressions& expressions, Code& code)
      : loop_(loop), module_(module), expressions_(expressions), code_(code) {}

  void write();

 private:
  Text vector(const ir::Expr& expr);
  Text vectorOrScalar(const ir::Expr& expr);
  std::optional<Text> operation(const ir::Expr& expr);
  Text convert(const Text& value, ElementType from, ElementType to);
  Text cellByCell(const ir::Expr& expr);
  std::optional<std::string> tensorFor(const ir::Expr& place);
  std::string fragment(ElementType element);
  void eachTurn(const std::string& statement);
  void store(const ir::Expr& place, const ir::Expr& value);

  const VectorLoop& loop_;
  Module& module_;
  Expressions& expressions_;
  Code& code_;
};

}  // namespace tilefuzz::targets::cutedsl
