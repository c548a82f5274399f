// The error for a name that is not among the known ones.
#pragma once

#include <span>
#include <string_view>

#include "diagnostic/error.h"

namespace tilefuzz {

// "unknown WHAT 'NAME'", then the known name that it is probably a slip for. Failing that, it lists
// the known names if they are few.
[[nodiscard]] std::unexpected<Error> unknownName(std::string_view what, std::string_view name,
                                                 std::span<const std::string_view> known);

}  // namespace tilefuzz
