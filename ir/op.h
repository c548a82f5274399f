// The op table, for the parser, the printer, the verifier and all that builds programs.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace tilefuzz::ir {

enum class Op : uint8_t {
#define SOURCE(name, ...) name,
#define LOWERED(name, ...) name,
#include "ir/ops.def"
};

enum class Syntax : uint8_t { Word, Prefix, Infix, Call, Special, Statement };

// Ops with one rule are interchangeable as far as types go; only atomics differ among themselves.
// clang-format off
enum class Rule : uint8_t {
  Literal, Ref, Id,
  Numeric1, Integer1, Float1, Bool1, Cast, Bitcast,
  Numeric2, Integer2, Bitwise, Shift, Equality, Order, Logical, Ternary, Select,
  Arange, Transpose, Reshape, Reduce, Scan, Dot,
  Index, Slice, Part, Load, MaskedLoad, Atomic, Call, MakeRecord, Field,
  Block, Bind, Shared, View, Assign, MaskedStore, Eval, Branch, For, Marker, Function,
  Broadcast, Reinterpret, Same, Partial, At, Pack, Lanes, LoadMatrix
};
// clang-format on

// A set of bits. Reads and writes are of memory: using a variable is no effect.
enum class Effects : uint8_t { Pure = 0, Read = 1, Write = 2, Update = 3, Sync = 4 };

constexpr Effects operator|(Effects a, Effects b) {
  return static_cast<Effects>(static_cast<uint8_t>(a) | static_cast<uint8_t>(b));
}
constexpr bool hasAny(Effects effects, Effects wanted) {
  return (static_cast<uint8_t>(effects) & static_cast<uint8_t>(wanted)) != 0;
}

struct OpInfo {
  Op op;
  std::string_view name;
  std::string_view spelling;
  Syntax syntax;
  Rule rule;
  Effects effects;
  bool lowered;
};

[[nodiscard]] const OpInfo& infoOf(Op op);
[[nodiscard]] std::span<const OpInfo> allOps();
[[nodiscard]] std::optional<Op> findSourceOp(Syntax syntax, std::string_view spelling);

// Each element of the result depends only on the same element of each operand, after broadcasting.
[[nodiscard]] bool isElementwise(Op op);
// The ternary, `&&` and `||`, which evaluate their later operands only when they need them.
[[nodiscard]] bool isLazy(Op op);
[[nodiscard]] inline bool isAtomic(Op op) { return infoOf(op).rule == Rule::Atomic; }
// The ops that may stand before `=`, as in `+=`.
[[nodiscard]] bool isCombiner(Op op);

// C's precedence of an infix op: 1 for `||`, up to 10 for `*`.
[[nodiscard]] int precedenceOf(Op op);

}  // namespace tilefuzz::ir
