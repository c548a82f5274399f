// Programs that are made of the parts of others. Each may be broken: the caller checks the result.
#pragma once

#include <optional>

#include "generator/random.h"
#include "ir/kernel.h"

namespace tilefuzz::generator {

// One outermost statement that writes global memory, with the earlier ones that it may depend on.
[[nodiscard]] ir::Kernel excerpt(const ir::Kernel& kernel, Random& random);

// The statements of both, each in its own order, under the launch and the options of the first.
// They must have no variable in common. Nothing if their records have the same name.
[[nodiscard]] std::optional<ir::Kernel> interleave(const ir::Kernel& first,
                                                   const ir::Kernel& second, Random& random);

}  // namespace tilefuzz::generator
