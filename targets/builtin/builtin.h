// Our own compiler as a target. It has two options:
//
//   builtin.disable   passes to switch off, with commas between them
//   builtin.timeout   the seconds after which a compilation counts as hung
#pragma once

#include "targets/target.h"

namespace tilefuzz::targets {

inline constexpr std::string_view kBuiltinName = "builtin";

[[nodiscard]] Result<std::unique_ptr<Target>> makeBuiltin(const std::vector<std::string>& faults);

}  // namespace tilefuzz::targets
