// A program as bytes, for a message between two copies of one binary. Unlike its text, this can
// carry lowered ops, layouts and lines. It is no file format.
#pragma once

#include <string>
#include <string_view>

#include "ir/kernel.h"

namespace tilefuzz::ir {

// The program must have no functions or records left. Of its parameters only the variables go
// along, and of its launch only the sizes.
[[nodiscard]] std::string encode(const Kernel& kernel);
[[nodiscard]] Kernel decode(std::string_view bytes);

}  // namespace tilefuzz::ir
