// Matrix products, on the cube unit. It reaches only global memory, so operands and results that
// lie in vector tiles pass through scratch buffers there.
#pragma once

#include "targets/pto/places.h"

namespace tilefuzz::targets::pto {

// Each is a matrix in its last two axes.
void multiply(Writer& w, const Partition& result, const Partition& left, const Partition& right);

}  // namespace tilefuzz::targets::pto
