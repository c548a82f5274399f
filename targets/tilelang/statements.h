// Statements of a prepared kernel, in TileLang's Python.
#pragma once

#include "targets/tilelang/writer.h"

namespace tilefuzz::targets::tilelang {

void writeStatement(Writer& writer, const ir::Stmt& statement);

// One that a single thread or a single trip of a T.Parallel runs. It indexes tiles by scalars.
void writeScalarStatement(Writer& writer, const ir::Stmt& statement);

}  // namespace tilefuzz::targets::tilelang
