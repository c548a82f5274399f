// Matrix products.
#pragma once

#include "generator/builder.h"

namespace tilefuzz::generator {

// The motif: a `dot` at tensor-core sizes or ragged ones, of loads, shared buffers or computed
// tiles.
void matrixProduct(Builder& b);

}  // namespace tilefuzz::generator
