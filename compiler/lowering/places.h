// Sees through views and indices to the cells of a buffer that a place stands for.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "ir/kernel.h"

namespace tilefuzz::compiler {

// Sums and products of i32 values, which fold what is constant.
[[nodiscard]] ir::Expr plus(const ir::Expr& a, const ir::Expr& b);
[[nodiscard]] ir::Expr times(const ir::Expr& a, const ir::Expr& b);

// What a shared buffer takes, with the padding of its rows.
[[nodiscard]] int64_t storageBytes(const ir::Type& shared);

// The memory operand of a load, a store or an atomic. Null for any other node.
[[nodiscard]] const ir::Expr* placeOf(const ir::Node& node);

struct Cells {
  // On an axis of the buffer, the coordinate is `offset`, plus an element of `gather` if there is
  // one, or else the place's coordinate on `placeAxis` if that is not -1.
  struct Axis {
    ir::Expr offset;
    ir::Expr stride;
    int placeAxis = -1;  // With a gather: where its first axis lies.
    std::optional<ir::Expr> gather;
  };

  ir::Variable buffer;
  std::vector<Axis> axes;
};

// A view's offsets must be values that do not change, as they are after isolate-tiles.
class Places {
 public:
  explicit Places(const ir::Kernel& kernel);

  [[nodiscard]] const ir::Variable& bufferOf(const ir::Expr& place) const;
  [[nodiscard]] Cells cellsOf(const ir::Expr& place) const;

 private:
  [[nodiscard]] Cells whole(const ir::Variable& buffer) const;

  const ir::Kernel& kernel_;
  std::unordered_map<ir::Variable, ir::Expr> views_;
};

}  // namespace tilefuzz::compiler
