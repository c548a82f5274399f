// Elementwise operations. Each gives the type that our language does, whatever Triton promotes to.
#pragma once

#include "targets/triton/writer.h"

namespace tilefuzz::targets::triton {

[[nodiscard]] Value unary(Writer& writer, ir::Op op, const Value& value);
[[nodiscard]] Value binary(Writer& writer, ir::Op op, Value left, Value right);

}  // namespace tilefuzz::targets::triton
