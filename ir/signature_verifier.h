// The verifier's checks of parameters, inputs and the launch.
#pragma once

#include "ir/verifier.h"

namespace tilefuzz::ir {

[[nodiscard]] std::optional<Problem> verifySignature(const Kernel& kernel);

}  // namespace tilefuzz::ir
