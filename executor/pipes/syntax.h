// The part of C++ that ptoas writes, as a tree. Its names point into the text.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "executor/pipes/number.h"

namespace tilefuzz::executor::pipes {

// A type, or any other argument of a template. Aliases have been replaced.
struct Type {
  std::string_view name;
  std::vector<Type> arguments;
  std::optional<ElementType> scalar;  // Of a scalar type, or a pointer to one.
  bool isPointer = false;
  int64_t number = 0;  // Of an argument that has no name.
};

struct Expr {
  // clang-format off
  enum class Kind : uint8_t {
    Literal, Variable, Symbol,
    Negate, Not, Complement, Binary, AndThen, OrElse, Ternary, Cast,
    Construct,  // (argument...) [type]
    Call,       // (argument...) [type: the function, and its template's arguments]
    Method,     // (object, argument...) [type: its name]
    Subscript   // (pointer, index)
  };
  // clang-format on

  Kind kind = Kind::Literal;
  std::vector<Expr> operands;
  Type type;  // A symbol is its name.
  Number number;
  Operator op = Operator::Add;
  int slot = 0;  // Of a variable, in its function.
};

// The cores on which code runs.
enum class Side : uint8_t { Cube, Vector };

struct Stmt {
  // clang-format off
  enum class Kind : uint8_t {
    Block, Section,  // {statement...}
    Declare,         // (variable, value?) [type]
    Assign,          // (target, value)
    Evaluate,        // (value)
    If,              // (condition) {then, else?}
    For,             // (condition) {start, step, body}
    Switch,          // (value) {statement...}
    Case,            // (value?)
    Break, Return, Label, Goto
  };
  // clang-format on

  Kind kind = Kind::Block;
  int line = 0;
  std::vector<Expr> operands;
  std::vector<Stmt> body;
  Type type;  // A label is its name.
  Side side = Side::Vector;
};

struct Function {
  std::string_view name;
  std::vector<Stmt> parameters;  // Declarations, whose values are the defaults.
  Stmt body;
  int slots = 0;
};

struct Program {
  std::vector<Function> functions;  // The entry, and then what it calls.
  bool hasCubeSection = false;
  bool hasVectorSection = false;
};

}  // namespace tilefuzz::executor::pipes
