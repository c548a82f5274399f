// Reads and writes of one thing in a row, from which a compiler has to work out what is still
// valid, invariant or dead.
#pragma once

#include "generator/builder.h"

namespace tilefuzz::generator {

// Motifs.
// One expression twice, most often with a write to what it reads in between.
void repeatAroundWrite(Builder& b);
// A variable is set, stepped, tested and used, in any order and under any branches and loops.
void followVariable(Builder& b);

}  // namespace tilefuzz::generator
