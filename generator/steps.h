// Expressions grow from the bottom: each step wraps a value in one more operation, and chooses the
// other operands to suit it.
#pragma once

#include <optional>

#include "generator/builder.h"

namespace tilefuzz::generator {

// It need not check what it returns.
using Step = std::optional<Expr>(Builder&, const Expr& value);

// The value after a few steps, of any type.
[[nodiscard]] Expr grow(Builder& b, const Expr& value);
// The value after a few steps, if the result can be assigned to the type.
[[nodiscard]] std::optional<Expr> growInto(Builder& b, const Expr& value, const Type& type);
// An integer after a few operations with literals, whose range a compiler can follow.
[[nodiscard]] Expr growByConstants(Builder& b, const Expr& value);

// The groups of steps that have files of their own.
[[nodiscard]] std::optional<Expr> rearrangeTile(Builder& b, const Expr& value);
[[nodiscard]] std::optional<Expr> combineAlongAxis(Builder& b, const Expr& tile);
[[nodiscard]] std::optional<Expr> applyIdentity(Builder& b, const Expr& value);

}  // namespace tilefuzz::generator
