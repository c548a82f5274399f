// The values of hints.
#pragma once

#include "generator/builder.h"

namespace tilefuzz::generator {

[[nodiscard]] ir::Hint drawHint(Random& random, ir::HintKind kind);
// Of any kind that suits a loop, a shared buffer or a `var` tile.
[[nodiscard]] ir::Hint drawHintFor(Random& random, const Stmt& statement);

// The declaration of a shared buffer or a variable, now and then with a hint.
[[nodiscard]] Stmt withLayoutHint(Builder& b, const Stmt& declaration);

}  // namespace tilefuzz::generator
