// Rectangles of vector tiles. One whose rows are aligned becomes a subview, which the vector unit
// can take. Any other is reached cell by cell, through the scalar unit.
#pragma once

#include <functional>
#include <optional>

#include "targets/pto/writer.h"

namespace tilefuzz::targets::pto {

struct Window {
  // All of an allocated tile.
  Window(const Tile& tile) : root(tile), nearest(tile), rows(tile.rows), columns(tile.columns) {}

  [[nodiscard]] ElementType element() const { return root.element; }

  Tile root;
  Index row;  // In the root.
  Index column;
  Tile nearest;  // The innermost subview that holds it.
  Index rowInNearest;
  Index columnInNearest;
  int64_t rows;
  int64_t columns;
};

// Keeps `size` rows, if the axis is 0, or else columns.
[[nodiscard]] Window narrow(Writer& w, Window window, int axis, const Index& offset, int64_t size);
// Makes `nearest` the window itself. If that cannot be, it makes it a subview of the same rows.
bool tryToView(Writer& w, Window& window);
// A tile with its cells: itself, a subview, or else a copy.
[[nodiscard]] Tile tileOf(Writer& w, Window window);

// An axis of extent 1 is broadcast.
[[nodiscard]] Scalar getCell(Writer& w, const Window& window, const Index& row,
                             const Index& column);
void setCells(Writer& w, const Window& window,
              const std::function<Scalar(const Index& row, const Index& column)>& value);

void fill(Writer& w, Window to, const Scalar& value);
// The two have one shape, and do not overlap.
void copy(Writer& w, Window to, Window from);
[[nodiscard]] Window transpose(Writer& w, const Window& window);
// The same cells in row order.
[[nodiscard]] Window reshape(Writer& w, const Window& window, int64_t rows, int64_t columns);
[[nodiscard]] Window broadcast(Writer& w, Window window, int64_t rows, int64_t columns);

}  // namespace tilefuzz::targets::pto
