// Reductions, scans and products. Each is TileLang's own call where that takes the operands, and
// otherwise a serial loop inside a parallel one.
#pragma once

#include "targets/tilelang/prepare.h"
#include "targets/tilelang/writer.h"

namespace tilefuzz::targets::tilelang {

// The target has the shape of the result, or one element for a scalar.
void writeCollective(Writer& writer, const ir::Expr& target, const Collective& collective);

}  // namespace tilefuzz::targets::tilelang
