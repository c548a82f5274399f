// Indices that are in bounds, and places in memory that is there already.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "generator/builder.h"

namespace tilefuzz::generator {

// A block id, a loop's iteration or the thread. Nothing if the statement has none.
[[nodiscard]] std::optional<Expr> anyId(Builder& b);
// What tells apart all the times that the next statement runs, in all blocks.
[[nodiscard]] std::vector<Coordinate> coordinates(Builder& b, bool ofEachThread);

// One coordinate that tells apart all that these do.
[[nodiscard]] Coordinate flatten(const std::vector<Coordinate>& coordinates);

// Maps an index from 0 to below the count onto the same numbers, one to one.
[[nodiscard]] Expr permute(Builder& b, const Expr& index, int64_t count);
// A scalar from 0 to below the extent.
[[nodiscard]] Expr indexBelow(Builder& b, int64_t extent);

// The parts of an index that selects some of a tile or buffer, and leaves at least one axis.
[[nodiscard]] std::vector<Expr> drawParts(Builder& b, const Shape& shape);
// A place of this shape, if the memory is large enough. Threads may choose the same cells.
[[nodiscard]] std::optional<Expr> placeIn(Builder& b, const Memory& memory, const Shape& shape);
// A different cell for each thread whose id is below the number of cells.
[[nodiscard]] Expr ownCell(Builder& b, const Memory& memory);

// Memory in scope that passes the test, most likely one that is waiting to be read.
[[nodiscard]] std::optional<Memory> pickMemory(Builder& b,
                                               const std::function<bool(const Memory&)>& test);

}  // namespace tilefuzz::generator
