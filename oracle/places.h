// From an index to the cells that it selects, through any views.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "oracle/storage.h"
#include "oracle/value.h"

namespace tilefuzz::oracle {

// What can be indexed: a buffer, a view or a tile.
struct Region {
  // How an axis of the parent appears in a view.
  struct Window {
    Value offset;  // One lane, or one for each thread of the block.
    bool isKept;
  };

  std::string_view name;
  ir::Shape shape;
  Storage* storage = nullptr;  // Null for a tile.

  // Of a buffer or tile.
  Indices strides;
  std::optional<Lane> padding;

  // Of a view.
  const Region* parent = nullptr;
  std::vector<Window> windows;

  [[nodiscard]] const Region& root() const { return parent != nullptr ? parent->root() : *this; }
};

// The positions that an index gives on one axis. They broadcast to the index's shape.
struct Coordinate {
  Indices positions;
  ir::Shape shape;
};

// Integers as positions. Those that are far outside any buffer are moved closer, but stay outside.
[[nodiscard]] Indices toPositions(std::vector<Word> words, ElementType type);

struct Places {
  static constexpr int64_t kMaskedOff = -1;

  const Region* region = nullptr;
  std::vector<Coordinate> coordinates;  // One for each axis of the region.
  ir::Shape shape;
  const Indices* threads = nullptr;  // The active ones.
  Value tickets;  // The last part of the index, for each lane. Empty unless it holds a ticket.

  // For each lane. It is negative for one that is masked off or out of bounds.
  Indices cells;

  void findCells(size_t lanes);
  // Switches off each lane where the mask is false.
  void applyMask(const Value& mask);
  // Whether the lane lies outside a padded buffer, but inside all views.
  [[nodiscard]] bool isPadding(size_t lane) const;
  void requireInBounds(bool allowPadding) const;
  [[noreturn]] void outOfBounds(size_t lane) const;
};

}  // namespace tilefuzz::oracle
