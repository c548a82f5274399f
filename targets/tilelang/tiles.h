// Tile statements, as TileLang's copies, fills and parallel loops.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "targets/tilelang/elements.h"
#include "targets/tilelang/writer.h"

namespace tilefuzz::targets::tilelang {

void declareShared(Writer& writer, const ir::Stmt& declaration);
void writeTileStatement(Writer& writer, const ir::Stmt& statement);

// A box of cells in one buffer.
struct Region {
  struct Axis {
    ir::Expr start;
    int64_t size = 1;
    bool isSlice = false;
  };
  ir::Variable buffer;
  std::vector<Axis> axes;
  Scope scope = Scope::Global;
  bool isWhole = false;  // All that was allocated.

  [[nodiscard]] ir::Shape shape() const;
};

// Of a place or of a value that only reads one. Its shape may differ by axes of extent 1.
[[nodiscard]] std::optional<Region> regionOf(const Writer& writer, const ir::Expr& tile);
[[nodiscard]] std::string textOf(Writer& writer, const Region& region);

// `target` is a place or a tile variable, and the value holds no collective.
void writeTileAssignment(Writer& writer, const ir::Expr& target, const ir::Expr& value);
// A new buffer that holds the value.
[[nodiscard]] ir::Expr stored(Writer& writer, const ir::Expr& value, Scope scope);

// A T.Parallel over the shape. `body` gives the scalar statement for one element.
void writeParallel(Writer& writer, const ir::Shape& shape,
                   const std::function<ir::Stmt(const Coordinates&)>& body);

}  // namespace tilefuzz::targets::tilelang
