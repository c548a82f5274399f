// A PTX module as it was written. It knows the grammar but no instruction, so it holds the code of
// any chip. Names of modifiers and directives are kept without their leading dot.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "diagnostic/source.h"
#include "ptx/type.h"

namespace tilefuzz::ptx {

struct Operand {
  enum class Kind : uint8_t {
    Name,     // `%r1`, `%tid.x`, `!p`, `table+8`, a label, or the sink `_`. `value` is the offset.
    Integer,  // A constant expression, folded into `value`.
    Float32,  // `0f3F800000`. `value` is the encoding.
    Float64,  // `0d3FF0000000000000` or `1.0`. `value` is the encoding.
    Address,  // `[%rd1+4]` has one element, `[map, {x, y}]` has two.
    Vector,   // `{a, b}`
    List,     // `(a, b)`, in a call.
    Pair,     // `a|p`
    Element,  // `table[i]`, with the index as its element.
    Generic,  // `generic(table)+8`, in an initialiser.
    Masked,   // `0xFF00(table)`, in an initialiser. `value` is the mask.
  };

  Kind kind = Kind::Name;
  bool negated = false;
  std::string name;
  int64_t value = 0;
  std::vector<Operand> elements;
};

struct Instruction {
  std::optional<Operand> guard;
  std::string opcode;                  // "ld"
  std::vector<std::string> modifiers;  // "shared::cta", "v4", "b32"
  std::vector<Operand> operands;
  Location location;

  [[nodiscard]] bool has(std::string_view modifier) const;
  // The opcode with its modifiers: "ld.shared.b32".
  [[nodiscard]] std::string mnemonic() const;
};

// What `.ptr .global .align 16` promises of a parameter.
struct Pointee {
  std::optional<Space> space;
  int64_t alignment = 0;
};

// A variable, a parameter, a register, or a run of registers such as `%r<9>`.
struct Variable {
  std::string linkage;  // "visible", "extern", "weak", "common" or empty.
  Space space = Space::Reg;
  bool managed = false;
  int64_t alignment = 0;  // 0 if none is stated.
  int vectorWidth = 1;
  Type type = Type::B32;
  std::optional<Pointee> pointee;
  std::string name;
  std::optional<int64_t> registerCount;
  std::vector<int64_t> extents;  // An extent that is left open is 0.
  std::optional<Operand> initializer;
  Location location;

  // At most `kMaxVariableBytes`, in a module that was parsed.
  [[nodiscard]] int64_t byteSize() const;
  // The stated alignment, or else that of the type.
  [[nodiscard]] int64_t byteAlignment() const;
};

inline constexpr int64_t kMaxVariableBytes = int64_t{1} << 40;

struct Label {
  std::string name;
  Location location;
};

// `NAME: .branchtargets A, B;`
struct BranchTargets {
  std::string name;
  std::vector<std::string> labels;
  Location location;
};

// One that does not change what the code computes (`.loc`, `.file`, `.section`, `.pragma`,
// `.callprototype`, `.calltargets`), or an `.alias`.
struct Directive {
  std::string name;
  std::string text;  // All that follows the name, with the semicolon if it takes one.
};

// Braces inside a body. They always pair up, and scope the names declared between them.
struct ScopeBegin {};
struct ScopeEnd {};

using Statement =
    std::variant<Instruction, Label, Variable, BranchTargets, Directive, ScopeBegin, ScopeEnd>;

// `.maxntid 128, 1, 1` or `.noreturn`, between a function's parameters and its body.
struct Attribute {
  std::string name;
  std::vector<int64_t> values;
};

struct Function {
  std::string linkage;
  bool isEntry = false;
  std::vector<Variable> results;
  std::string name;
  std::vector<Variable> parameters;
  std::vector<Attribute> attributes;
  std::vector<Directive> pragmas;
  std::optional<std::vector<Statement>> body;  // A declaration has none.
  Location location;

  [[nodiscard]] const Attribute* findAttribute(std::string_view wanted) const;
};

using Item = std::variant<Function, Variable, Directive>;

struct Module {
  std::string version;               // "8.5"
  std::vector<std::string> targets;  // "sm_80", "debug"
  int addressBits = 32;              // The default of PTX.
  std::vector<Item> items;

  // The kernels that have a body, in order.
  [[nodiscard]] std::vector<const Function*> entries() const;
  // The kernel or function of that name that has a body, or null.
  [[nodiscard]] const Function* findDefinition(std::string_view name) const;
};

}  // namespace tilefuzz::ptx
