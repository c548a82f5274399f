// What an index means: which axis of the result each of its parts runs along.
#pragma once

#include <vector>

#include "diagnostic/error.h"
#include "ir/node.h"

namespace tilefuzz::ir {

struct Indexing {
  // How the coordinate on one axis of the base comes from a coordinate in the result.
  struct Axis {
    Node part;
    // `All` and `Slice` add the result's coordinate on this axis. A tile's first axis lies on it,
    // and an extent of 1 in the tile is broadcast. A scalar has -1.
    int resultAxis = -1;
  };

  Shape shape;             // Of the result.
  std::vector<Axis> axes;  // One for each axis of the base.
};

// Takes the operands of an `Index` node. Integer tiles broadcast together, and their common shape
// stands where the first of them does.
[[nodiscard]] Result<Indexing> analyseIndex(const std::vector<Node>& operands);

// Whether a place is a buffer or view with integers on some first axes and all of the rest, so that
// another index can carry on from it, as in `b[i][j]`.
[[nodiscard]] bool isOpenEnded(const Node& place);

// The buffer, view or variable at the bottom of a place or target.
[[nodiscard]] const Variable& baseOf(const Node& place);

}  // namespace tilefuzz::ir
