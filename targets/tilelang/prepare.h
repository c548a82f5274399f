// Brings a program into the shape that TileLang's statements have.
//
// Afterwards there is no record, no view, and no function that holds a tile. An atomic, a call, a
// reduction, a scan, a `dot`, and a scalar taken from a tile each have a statement to themselves.
#pragma once

#include "ir/kernel.h"
#include "targets/tilelang/settings.h"

namespace tilefuzz::targets::tilelang {

[[nodiscard]] ir::Kernel prepare(const ir::Kernel& kernel, const Settings& settings);

// A reduction, a scan or a `dot`.
[[nodiscard]] bool isCollective(const ir::Node& node);

// One call of TileLang's that computes a whole statement. It may combine its result with
// the target, as in `acc += dot(a, b)` and `m = max(m, reduce_max(t, 1))`.
struct Collective {
  ir::Expr value;
  bool accumulates = false;
};
[[nodiscard]] std::optional<Collective> collectiveOf(const ir::Stmt& statement);

}  // namespace tilefuzz::targets::tilelang
