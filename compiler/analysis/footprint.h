// What a statement or an expression reads and writes, which decides what may move past it.
#pragma once

#include <unordered_map>
#include <vector>

#include "ir/kernel.h"

namespace tilefuzz::compiler {

class VariableSet {
 public:
  void insert(const ir::Variable& variable);
  void insert(const VariableSet& other);
  void erase(const ir::Variable& variable);
  [[nodiscard]] bool contains(const ir::Variable& variable) const;
  [[nodiscard]] bool intersects(const VariableSet& other) const;

 private:
  std::vector<uint64_t> ids_;  // Sorted.
};

[[nodiscard]] VariableSet declaredIn(const ir::Stmt& statement);

// Memory counts by whole buffers, and an access through a view is one of the buffer behind it.
class Footprints {
 public:
  explicit Footprints(const ir::Kernel& kernel);

  // The buffer or variable behind a place or target.
  [[nodiscard]] const ir::Variable& rootOf(const ir::Node& place) const;

  // All that the node names, and the buffers behind its views.
  [[nodiscard]] VariableSet reads(const ir::Node& node) const;
  // What it assigns, stores to or declares. A barrier lets other threads' stores through, so it
  // writes every buffer parameter that anything may write.
  [[nodiscard]] VariableSet writes(const ir::Node& node) const;

 private:
  std::unordered_map<ir::Variable, ir::Variable> roots_;  // Of views.
  std::vector<ir::Variable> writableParameters_;
};

}  // namespace tilefuzz::compiler
