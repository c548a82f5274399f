// Reads a file that a user names, which may be huge or, like /dev/zero, endless.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "diagnostic/error.h"

namespace tilefuzz {

// `kind` is what the limit holds for, as in "a text".
[[nodiscard]] Result<std::string> readAtMost(const std::string& path, int64_t mebibytes,
                                             std::string_view kind);

}  // namespace tilefuzz
