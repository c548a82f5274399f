// Makes a value fit a range, an element type or a shape, while losing little of what it says.
#pragma once

#include <optional>

#include "generator/builder.h"

namespace tilefuzz::generator {

// A value of the same type between two integers.
[[nodiscard]] std::optional<Expr> confine(Builder& b, const Expr& value, double lo, double hi);
// A cast, after confining the value if the cast would be undefined.
[[nodiscard]] std::optional<Expr> convert(Builder& b, const Expr& value, ElementType element);
// An i32 of the same shape, from 0 to below the extent.
[[nodiscard]] std::optional<Expr> asIndex(Builder& b, const Expr& value, int64_t extent);
// A value that can be assigned to the type: converted, and transposed, reshaped or reduced.
[[nodiscard]] std::optional<Expr> adapt(Builder& b, const Expr& value, const Type& type);
// One value that depends on both, of which the first has the larger shape.
[[nodiscard]] std::optional<Expr> merge(Builder& b, const Expr& large, const Expr& small);

// The value itself if the builder admits it.
[[nodiscard]] std::optional<Expr> admitted(Builder& b, const Expr& value);

}  // namespace tilefuzz::generator
