// PTOAS, which compiles tile programs for Ascend chips into C++. docs/pto.md describes the target.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "targets/target.h"

namespace tilefuzz::targets {

// Its `Compiled::ptx` is that C++, which only the `pipes` executor runs.
inline constexpr std::string_view kPtoName = "pto";

// `which` is the path of a ptoas, or empty for the one on PATH.
[[nodiscard]] Result<std::unique_ptr<Target>> makePto(const std::string& which);

}  // namespace tilefuzz::targets
