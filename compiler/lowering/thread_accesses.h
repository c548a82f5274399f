// Turns one tile load, store, atomic or copy into the accesses of one thread. Internal to
// lower-tiles. Padding is never touched, and the caller keeps threads with copies from writing.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "compiler/lowering/places.h"
#include "compiler/lowering/thread_tiles.h"

namespace tilefuzz::compiler {

class ThreadAccesses {
 public:
  // Lowers an operand, adding to `out` what that takes.
  using Lower = std::function<Fragment(const ir::Expr&)>;

  ThreadAccesses(const Places& places, ThreadCoordinates& thread, Sequence& out, Lower lower)
      : places_(places), thread_(thread), out_(out), lower_(std::move(lower)) {}

  Fragment load(const ir::Expr& node);
  Fragment atomic(const ir::Expr& node);
  void store(const ir::Stmt& node);
  void copy(const ir::Stmt& node);

 private:
  // A place, with what all of a thread's elements have in common computed already.
  struct Addresses {
    Cells cells;
    ir::Expr base;
    std::vector<std::optional<Fragment>> gathers;  // For each axis of the buffer.

    [[nodiscard]] ir::Expr at(const ir::Shape& coordinate, int64_t width) const;
  };
  // Neighbours that a thread moves together.
  struct Vector {
    int64_t first;  // Its first register.
    ir::Shape coordinate;
    ir::Expr inside;
  };

  Addresses addresses(const ir::Expr& place, const ir::Layout& layout);
  std::vector<Vector> vectorsOf(const ir::Node& access);
  Fragment loadMatrices(const ir::Expr& node);

  const Places& places_;
  ThreadCoordinates& thread_;
  Sequence& out_;
  Lower lower_;
};

}  // namespace tilefuzz::compiler
