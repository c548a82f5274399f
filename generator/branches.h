// Branches.
#pragma once

#include "generator/builder.h"

namespace tilefuzz::generator {

// Emits an `if` whose arms hold what the actions write, and all that takes their values onward.
void emitIf(Builder& b, const Expr& condition, const Builder::Action& then,
            const Builder::Action& otherwise = nullptr);
// The body of a branch or loop, likewise.
[[nodiscard]] Stmt writeScope(Builder& b, const Scope& scope, const Builder::Action& write);
// Whether a motif may open one more branch or loop here. If not, it fails the attempt.
[[nodiscard]] bool mayNest(Builder& b);

// Motifs.
void branch(Builder& b);
// Two on one condition, of which the first may change what that reads.
void adjacentBranches(Builder& b);
// One in an arm of another, on the same value.
void nestedBranches(Builder& b);
// Both arms assign the same variable or cell.
void branchToOneTarget(Builder& b);
// Both arms start alike, and end alike.
void branchWithCommonEnds(Builder& b);

}  // namespace tilefuzz::generator
