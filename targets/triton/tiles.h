// Operations that combine the elements of a tile.
#pragma once

#include <optional>
#include <vector>

#include "targets/triton/writer.h"

namespace tilefuzz::targets::triton {

[[nodiscard]] Value transpose(const Value& tile, const std::vector<int64_t>& axes);
[[nodiscard]] Value reduce(Writer& writer, ir::Op op, const Value& tile, int axis);
[[nodiscard]] Value scan(Writer& writer, ir::Op op, const Value& tile, int axis);
// The product, plus the accumulator if there is one.
[[nodiscard]] Value dot(Writer& writer, const Value& left, const Value& right,
                        const std::optional<Value>& accumulator = std::nullopt);

}  // namespace tilefuzz::targets::triton
