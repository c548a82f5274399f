// Which operators are plainer than others of their kind.
#pragma once

#include <vector>

#include "ir/op.h"

namespace tilefuzz::reducer {

// Those that take the same operands and are more common. None has a plainer one itself.
[[nodiscard]] std::vector<ir::Op> plainerThan(ir::Op op);

}  // namespace tilefuzz::reducer
