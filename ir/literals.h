// How literals get their types. The parser applies these rules and the printer relies on them.
#pragma once

#include <optional>

#include "ir/node.h"

namespace tilefuzz::ir {

// The first of the operands that share their type with each other, which run to the last one.
// Nothing if the op has none.
[[nodiscard]] std::optional<size_t> firstPeer(Op op);
// Whether the result has the type of those operands too, so that context reaches them through it.
[[nodiscard]] bool passesContextOn(Op op);

// A literal in a place with no context: an i32 or an f32.
[[nodiscard]] Expr defaultLiteral(const Number& number, Location location);
// Gives a type to an expression of literals, as far as it can have it: no float becomes an integer.
[[nodiscard]] Expr withLiteralType(const Expr& expr, ElementType element);

// Whether the type holds the number, or for a float type a finite rounding of it.
[[nodiscard]] bool fits(const Number& number, ElementType element);

}  // namespace tilefuzz::ir
