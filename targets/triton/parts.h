// Parts of tensors. Triton cannot index one, so these gather and select.
#pragma once

#include <optional>

#include "targets/triton/writer.h"

namespace tilefuzz::targets::triton {

// With `mayStray`, the place may reach outside the tile, and gives any value there.
[[nodiscard]] Value extract(Writer& writer, const Value& tile, const Place& place,
                            bool mayStray = false);
// The tile with the value in its place, where the mask holds. The place is no scatter.
[[nodiscard]] Value insert(Writer& writer, const Value& tile, const Place& place,
                           const Value& value, const std::optional<Value>& mask);
[[nodiscard]] Value reshape(Writer& writer, const Value& tile, const Shape& shape);

}  // namespace tilefuzz::targets::triton
