// Programs before the final check. Nearly all pass it, and measuring those that do not shows where
// the generator's own reasoning falls short.
#pragma once

#include <optional>

#include "generator/generator.h"
#include "generator/random.h"
#include "launch/verdict.h"

namespace tilefuzz::generator {

// A program that is written from nothing, or an idiom after some mutations.
[[nodiscard]] ir::Kernel draft(Random& random, const ir::Capabilities& capabilities);

// The final check: the verifier, the capabilities and the interpreter.
[[nodiscard]] Judged<Test> accept(const ir::Kernel& kernel, const ir::Capabilities& capabilities);

}  // namespace tilefuzz::generator
