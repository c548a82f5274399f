// Tensors of pointers, and what is known about the offsets that go into them.
#pragma once

#include <cstdint>

#include "targets/triton/writer.h"

namespace tilefuzz::targets::triton {

// A pointer for each element of the place.
[[nodiscard]] Value pointersTo(Writer& writer, const Memory& memory, const Place& place);

// A number of which the offset is always a multiple; 0 if the offset is 0.
[[nodiscard]] int64_t divisorOf(const Writer& writer, const Coordinate& coordinate);

}  // namespace tilefuzz::targets::triton
