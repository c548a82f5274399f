// Writes statements. A motif is one or a few of them that belong together.
#pragma once

#include "generator/builder.h"

namespace tilefuzz::generator {

// It calls Builder::fail if it cannot stand here.
using Motif = void(Builder&);

// One motif of any kind.
void writeMotif(Builder& b);
// One of those for which a tile compiler has lowerings of its own.
void writeTileMotif(Builder& b);
// The few that a branch, a loop or a function holds.
void writeBody(Builder& b);
// A grown value.
void compute(Builder& b);
// Names the value for later statements, or takes it straight to a variable or an output.
void keep(Builder& b, const Expr& value);

// Takes all that is pending in the current scope to an output, or to a variable outside it.
void drain(Builder& b);

}  // namespace tilefuzz::generator
