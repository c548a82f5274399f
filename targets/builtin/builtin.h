// Our own compiler as a target.
#pragma once

#include "targets/target.h"

namespace tilefuzz::targets {

inline constexpr std::string_view kBuiltinName = "builtin";

[[nodiscard]] Result<std::unique_ptr<Target>> makeBuiltin(const std::vector<std::string>& faults);

}  // namespace tilefuzz::targets
