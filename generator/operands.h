// The leaves of expressions: what is in scope, literals, ids and loads.
#pragma once

#include <optional>

#include "generator/builder.h"

namespace tilefuzz::generator {

// A number that leaves room for arithmetic, and is seldom 0.
[[nodiscard]] Expr smallLiteral(Random& random, ElementType element);
// The same, or now and then one at the edge of its type.
[[nodiscard]] Expr drawLiteral(Builder& b, ElementType element);
// For an integer, any value of its type, with each bit as likely set as not.
[[nodiscard]] Expr drawPattern(Random& random, ElementType element);

// An element type of the plan other than `bool`.
[[nodiscard]] ElementType drawNumeric(Builder& b);
[[nodiscard]] Shape drawTileShape(Builder& b);

// A value that can be assigned to the type, so perhaps of a smaller shape.
[[nodiscard]] Expr operand(Builder& b, const Type& type);
// A value of exactly the type. It fails the attempt if there is none.
[[nodiscard]] Expr fullOperand(Builder& b, const Type& type);
// A value of any type for a statement to start from: most often one that is waiting to be used.
[[nodiscard]] Expr startingValue(Builder& b);

// Reads most or all of the memory, as a tile or with a cell for each thread.
[[nodiscard]] Expr readMemory(Builder& b, const Memory& memory);

}  // namespace tilefuzz::generator
