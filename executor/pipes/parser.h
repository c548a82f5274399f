// Reads a kernel, and the functions that it calls, from the C++ that ptoas writes.
#pragma once

#include <string_view>

#include "executor/pipes/syntax.h"

namespace tilefuzz::executor::pipes {

// With no name, the entry is the first `__global__` function. It throws `Stop` at what it cannot
// read.
[[nodiscard]] Program parse(std::string_view text, std::string_view entry);

}  // namespace tilefuzz::executor::pipes
