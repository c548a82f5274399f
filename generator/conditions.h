// Conditions and masks. Most hold for some threads or elements and fail for others; some are
// decided by ranges, or miss that by one.
#pragma once

#include "generator/builder.h"

namespace tilefuzz::generator {

// Bools of the value's shape that depend on it.
[[nodiscard]] Expr test(Builder& b, const Expr& value);
// Bools that broadcast to the shape. For the shape of a scalar, a condition.
[[nodiscard]] Expr drawMask(Builder& b, const Shape& shape);
[[nodiscard]] Expr drawCondition(Builder& b);
[[nodiscard]] Expr drawUniformCondition(Builder& b);

// Another test of what the condition looks at, as far as that can be told.
[[nodiscard]] Expr relatedCondition(Builder& b, const Expr& condition);

// The thread's id, read from an input, so that a compiler cannot tell what it is.
[[nodiscard]] Expr threadFromInput(Builder& b);

}  // namespace tilefuzz::generator
