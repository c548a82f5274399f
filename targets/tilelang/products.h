// `dot` as T.gemm. Operands that do not fill its tiles are padded with zeros, as its users do.
#pragma once

#include "targets/tilelang/prepare.h"
#include "targets/tilelang/writer.h"

namespace tilefuzz::targets::tilelang {

// The target is a tile variable with the shape of the product.
void writeProduct(Writer& writer, const ir::Expr& target, const Collective& product);

}  // namespace tilefuzz::targets::tilelang
