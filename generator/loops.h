// Loops.
#pragma once

#include "generator/builder.h"

namespace tilefuzz::generator {

// Emits a `for` with uniform bounds. Its body holds what the action writes, and all that takes its
// values onward.
void emitUniformLoop(Builder& b, const Builder::Action& write);
// The same over given bounds, with no hints. The action is given the counter.
void emitLoopOver(Builder& b, const Expr& from, const Expr& to, const Expr& step,
                  const std::function<void(const Expr&)>& write);

// Gives the counter of a `for` its range, and returns the scope of its body.
[[nodiscard]] Scope enterLoop(Builder& b, const Stmt& loop);

// Motifs.
void loop(Builder& b);
// A loop that holds little but another.
void loopNest(Builder& b);
// Rows are reduced piece by piece into a variable, which the loop may also use.
void streamingReduction(Builder& b);
void whileLoop(Builder& b);
// A `stages` loop over slices of inputs, which it copies into shared buffers or uses directly.
void pipeline(Builder& b);
// One whose body is a matrix product.
void pipelinedProduct(Builder& b);

}  // namespace tilefuzz::generator
