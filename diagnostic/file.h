// Whole-file reads and writes whose errors name the file and the reason.
#pragma once

#include <string>
#include <string_view>

#include "diagnostic/error.h"

namespace tilefuzz {

[[nodiscard]] Result<std::string> readFile(const std::string& path);

// Replaces the file in one step, so that a crash or a full disk leaves the old contents whole.
[[nodiscard]] Result<void> writeFile(const std::string& path, std::string_view contents);

// With its parents. It may exist already.
[[nodiscard]] Result<void> makeFolder(const std::string& path);

}  // namespace tilefuzz
