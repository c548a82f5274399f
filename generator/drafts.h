// Programs before the final check. Nearly all pass it, and those that do not show where the
// generator's own reasoning falls short.
#pragma once

#include "generator/generator.h"
#include "generator/random.h"
#include "launch/verdict.h"

namespace tilefuzz::generator {

// A program that is written from nothing.
[[nodiscard]] ir::Kernel draft(Random& random, const ir::Capabilities& capabilities);
// Likewise, but of only one or two motifs on large tiles. The capabilities must have tiles.
[[nodiscard]] ir::Kernel sketch(Random& random, const ir::Capabilities& capabilities);
// Likewise, but of one matrix product as large as those of real kernels, in up to four groups of
// four warps. The capabilities must have `dot`.
[[nodiscard]] ir::Kernel largeProduct(Random& random, const ir::Capabilities& capabilities);

// The final check: the verifier, the capabilities and the interpreter, which must also find that
// enough of the program matters.
[[nodiscard]] Judged<Test> accept(const ir::Kernel& kernel, const ir::Capabilities& capabilities);

}  // namespace tilefuzz::generator
