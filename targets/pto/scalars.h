// Arithmetic on scalars, in MLIR's `arith` dialect.
#pragma once

#include <vector>

#include "ir/node.h"
#include "targets/pto/writer.h"

namespace tilefuzz::targets::pto {

[[nodiscard]] Scalar literal(Writer& w, const ir::Number& number, ElementType element);
[[nodiscard]] Scalar cast(Writer& w, const Scalar& value, ElementType element);
// Any elementwise op but `sqrt`, which only the vector unit has. The lazy ones evaluate all.
[[nodiscard]] Scalar apply(Writer& w, ir::Op op, const std::vector<Scalar>& operands,
                           ElementType result);

[[nodiscard]] Index toIndex(Writer& w, const Scalar& value, int64_t multiple = 1);
[[nodiscard]] Scalar fromIndex(Writer& w, const Index& index, ElementType element);

}  // namespace tilefuzz::targets::pto
