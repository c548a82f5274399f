// Atomics, in the three ways that leave a program with one answer.
#pragma once

#include "generator/builder.h"

namespace tilefuzz::generator {

// Motifs.
// Each thread or element has a cell of its own, so the result is an ordinary value.
void privateAtomic(Builder& b);
// Many go for the same cells with an operation that commutes, and drop the result.
void contendedAtomic(Builder& b);
// Many add 1 to a counter, and store to an unordered buffer at what they drew.
void storeByTicket(Builder& b);

}  // namespace tilefuzz::generator
