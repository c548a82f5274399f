// Reads `.tile` programs. What it returns has passed the verifier, and can be read again when
// printed.
#pragma once

#include <string>

#include "diagnostic/source.h"
#include "ir/kernel.h"

namespace tilefuzz::ir {

// Errors give the file, the line and a caret.
[[nodiscard]] Result<Kernel> parse(const Source& source);
[[nodiscard]] Result<Kernel> parseFile(const std::string& path);

}  // namespace tilefuzz::ir
