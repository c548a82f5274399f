// Which cells of a buffer or tile a place names, with its views and indices resolved.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ir/variable.h"
#include "targets/triton/value.h"

namespace tilefuzz::targets::triton {

// On one axis of the root, an element lies at the offset plus its own position on `axis`.
struct Coordinate {
  std::optional<Value> offset;  // A scalar, or a tile of the place's rank. Nothing stands for 0.
  int axis = -1;                // Of the place; -1 if the offset is all.
  // The offset as the program wrote it, term by term, for questions about its value.
  std::vector<ir::Node> terms;

  [[nodiscard]] bool isGather() const { return offset && offset->rank() > 0; }
};

struct Place {
  ir::Variable root;  // None for a part of a tile that has no name.
  ElementType element = ElementType::I32;
  Shape shape;
  std::vector<Coordinate> coordinates;

  [[nodiscard]] int rank() const { return static_cast<int>(shape.size()); }
  [[nodiscard]] bool isGather() const;
  // On one axis of the root, where each element lies.
  [[nodiscard]] Value position(size_t rootAxis) const;
};

[[nodiscard]] Place wholeOf(const ir::Variable& root, const ir::Type& type);

class Writer;

// Evaluates the indices of a place, of a target, or of a part of a tile.
[[nodiscard]] Place resolve(Writer& writer, const ir::Node& node);
// Gives each offset a name, so that the place may be written out twice.
[[nodiscard]] Place withNamedOffsets(Writer& writer, Place place);

}  // namespace tilefuzz::targets::triton
