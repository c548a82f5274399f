// Memory through which the threads of a block pass values: shared buffers, views of them, and
// global buffers between barriers.
//
// A buffer is written in full before it is offered for reading. Later writes happen under uniform
// conditions, and their values do not read it, so the language orders all its accesses.
#pragma once

#include "generator/builder.h"

namespace tilefuzz::generator {

// Emits a declaration. The buffer is not offered for reading.
[[nodiscard]] Memory declareShared(Builder& b, const Type& type);
// Emits writes of the value to every cell.
void fill(Builder& b, const Memory& memory, const Expr& value);
// A new shared buffer that holds the value.
Memory share(Builder& b, const Expr& value);
// The value again, after it has gone through a shared buffer, a `let` or neither.
[[nodiscard]] Expr stage(Builder& b, const Expr& value);

// It makes some if there is none.
[[nodiscard]] Memory anyWritableMemory(Builder& b);
// Emits a write to some of the cells.
void overwrite(Builder& b, const Memory& memory);
// The same, perhaps through a view of it or through its buffer.
void overwriteUnderAnyName(Builder& b, const Memory& memory);

// Motifs.
void passThroughShared(Builder& b);
void passThroughGlobal(Builder& b);
void overwriteMemory(Builder& b);
// A buffer is set to a constant, which compilers pack into words, and then written in part.
void presetShared(Builder& b);
// A reduction or scan straight over part of a buffer, whose start and row length are not its own.
void combineWindow(Builder& b);
void accessThroughViews(Builder& b);
// A branch whose arms each have a buffer, which may share storage only if no block takes both.
void sharedOnBothSides(Builder& b);

}  // namespace tilefuzz::generator
