// Slices of buffers through block pointers or tensor descriptors, where the option asks for them
// and their documented requirements hold.
#pragma once

#include <optional>

#include "targets/triton/writer.h"

namespace tilefuzz::targets::triton {

// Nothing, or false, leaves the access to plain pointers.
[[nodiscard]] std::optional<Value> loadBlock(Writer& writer, const Memory& memory,
                                             const Place& place);
[[nodiscard]] bool storeBlock(Writer& writer, const Memory& memory, const Place& place,
                              const Value& value);

}  // namespace tilefuzz::targets::triton
