// One element of a tile expression, as the scalar expression that stands in a loop over the tile.
#pragma once

#include <vector>

#include "ir/node.h"

namespace tilefuzz::targets::tilelang {

using Coordinates = std::vector<ir::Expr>;

// `tile` is a value or a place, and holds no reduction, scan or `dot`. It is broadcast to the
// coordinates. A tile variable comes out indexed by scalars, as a buffer does.
[[nodiscard]] ir::Expr elementOf(const ir::Expr& tile, const Coordinates& at);

// The sum of two parts of an index, as an i32.
[[nodiscard]] ir::Expr shifted(const ir::Expr& offset, const ir::Expr& part);

// The coordinates of a cell, from its number in row order.
[[nodiscard]] Coordinates unflatten(const ir::Expr& number, const ir::Shape& shape);

// Without its axes of extent 1.
[[nodiscard]] ir::Shape squeezed(ir::Shape shape);

}  // namespace tilefuzz::targets::tilelang
