// One product on the tensor cores: `mma.sync`, or a tile of `wmma.mma`.
#pragma once

#include "executor/sim/decode/decoder.h"
#include "executor/sim/instructions/fragment.h"

namespace tilefuzz::executor::sim {

// Takes the four types and the modifiers that they allow, for a product of this shape.
[[nodiscard]] MatrixProduct decodeProduct(Decoder& d, int rows, int depth, TypeSet factors);

// The fragments are D, A, B and C.
void emitProduct(Decoder& d, const MatrixProduct& product, std::array<Fragment, 4> fragments);

}  // namespace tilefuzz::executor::sim
