// New parameters. A program gains one whenever a statement needs it.
#pragma once

#include <cstdint>
#include <string_view>

#include "generator/builder.h"

namespace tilefuzz::generator {

// A scalar parameter with this value, or a literal where there are no parameters.
[[nodiscard]] Expr scalarParameter(Builder& b, double value,
                                   ElementType element = ElementType::I32);
// A literal or a scalar parameter.
[[nodiscard]] Expr number(Builder& b, double value, ElementType element = ElementType::I32);

[[nodiscard]] ir::Initializer randomIn(Random& random, int64_t lo, int64_t hi);
// Gives `random` contents another seed, and leaves others as they are.
void reseed(Random& random, ir::Initializer& contents);
// Varied contents, which mostly leave room for arithmetic.
[[nodiscard]] ir::Initializer drawRandomContents(Random& random, ElementType element);
// The same, or now and then `iota` or a list.
[[nodiscard]] ir::Initializer drawContents(Random& random, ElementType element, int64_t cells);

// A dense buffer that is not yet part of the program.
[[nodiscard]] ir::Parameter denseBuffer(Builder& b, const Type& type,
                                        ir::Initializer contents = {});
// Adds a buffer to the program, and offers it to later loads if it is an input.
Expr addBuffer(Builder& b, const ir::Parameter& buffer);

// Strides that leave gaps or put the axes in another order.
[[nodiscard]] std::vector<int64_t> drawStrides(Random& random, const Shape& extents);

}  // namespace tilefuzz::generator
