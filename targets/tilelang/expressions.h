// Scalar expressions, in TileLang's Python.
#pragma once

#include <optional>
#include <string>

#include "targets/tilelang/writer.h"

namespace tilefuzz::targets::tilelang {

// Its only tiles are variables that are indexed by scalars. A place comes out as its cell.
[[nodiscard]] std::string expression(Writer& writer, const ir::Expr& value);
// The same, for where a plain Python number would have no type.
[[nodiscard]] std::string typedExpression(Writer& writer, const ir::Expr& value);

// Whether an index may be a constant past that extent, for which TileLang writes no guard.
[[nodiscard]] bool mayPassUnguarded(const Writer& writer, const ir::Expr& index,
                                    const ir::Expr& extent);

// What must hold of a cell of a padded buffer, beyond what TileLang's own guards test, or `all`.
[[nodiscard]] std::optional<ir::Expr> guardFor(const Writer& writer, const ir::Expr& cell,
                                               bool all = false);

}  // namespace tilefuzz::targets::tilelang
