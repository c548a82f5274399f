// Statements of our language as those of Triton.
#pragma once

#include "targets/triton/writer.h"

namespace tilefuzz::targets::triton {

void write(Writer& writer, const ir::Stmt& statement);

}  // namespace tilefuzz::targets::triton
