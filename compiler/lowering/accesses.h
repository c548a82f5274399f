// The memory accesses of statements, and which buffers can hold the same bytes.
#pragma once

#include <compare>
#include <unordered_map>
#include <vector>

#include "compiler/lowering/places.h"

namespace tilefuzz::compiler {

struct Access {
  const ir::Node* node;
  const ir::Expr* place;
  bool writes;
  // An asynchronous copy starts its write, and the wait that names the buffer finishes it.
  // Any other access does both.
  bool starts = true;
  bool finishes = true;

  bool operator==(const Access& other) const { return place == other.place; }
  // The order differs from run to run, so no output and no branch taken may depend on it.
  std::strong_ordering operator<=>(const Access& other) const {
    return std::compare_three_way()(place, other.place);
  }
};

// Those of nested statements too, but none of an `in` buffer. They point into the statement.
[[nodiscard]] std::vector<Access> accessesOf(const ir::Stmt& statement);

// Whether barriers may go inside this statement, so that a walk should enter it.
[[nodiscard]] bool isUniformControl(const ir::Stmt& statement);

// Needs the offsets from allocate-shared.
class Storage {
 public:
  explicit Storage(const ir::Kernel& kernel);

  // For two different buffers.
  [[nodiscard]] bool overlap(const ir::Variable& a, const ir::Variable& b) const;

 private:
  std::unordered_map<ir::Variable, int64_t> offsets_;
};

}  // namespace tilefuzz::compiler
