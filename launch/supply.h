// Completes a compiler's launch with a program's inputs.
#pragma once

#include <vector>

#include "launch/launch.h"

namespace tilefuzz::launch {

// The inputs become the first arguments. Scratch memory follows them as unwritten buffers, so that
// executors guard it like any other, and the only `Scratch` left is the null one.
[[nodiscard]] Launch supply(Launch launch, std::vector<Argument> inputs);

// The launch's own, or else one for each argument.
[[nodiscard]] std::vector<Binding> bindingsOf(const Launch& launch);

}  // namespace tilefuzz::launch
