// Reads and writes of places.
//
// Triton has no shared memory that a program can address. A shared buffer is held as a tensor,
// unless something scatters into it or applies an atomic to it. Then it lies in a workspace in
// global memory, with barriers round each write, and so does such a `var` tile.
#pragma once

#include <optional>
#include <set>

#include "targets/triton/writer.h"

namespace tilefuzz::targets::triton {

[[nodiscard]] std::set<ir::Variable> findWorkspaceVariables(const Writer& writer);
[[nodiscard]] Memory workspaceFor(Writer& writer, const ir::Variable& variable);
[[nodiscard]] Memory memoryOf(Writer& writer, const ir::Parameter& buffer);

struct Guard {
  Value mask;
  Value other;
};

[[nodiscard]] Value load(Writer& writer, const Place& place,
                         const std::optional<Guard>& guard = std::nullopt);
void store(Writer& writer, const Place& place, const Value& value,
           const std::optional<Value>& mask = std::nullopt);
// The caller must use the text once, and before it evaluates anything else.
[[nodiscard]] Value atomic(Writer& writer, const ir::Node& node);

}  // namespace tilefuzz::targets::triton
