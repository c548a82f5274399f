// Helper functions and records.
#pragma once

#include <optional>

#include "generator/builder.h"

namespace tilefuzz::generator {

// The step: passes the value to a function, which it writes unless one suits already.
[[nodiscard]] std::optional<Expr> callFunction(Builder& b, const Expr& value);

// The motif: a record is made, and then chosen, assigned or passed to a function.
void useRecord(Builder& b);

}  // namespace tilefuzz::generator
