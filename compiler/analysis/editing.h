// Edits of trees that keep the rules of the language, and the questions that they turn on.
#pragma once

#include <vector>

#include "ir/rewrite.h"

namespace tilefuzz::compiler {

// A branch or a loop.
[[nodiscard]] bool isControl(const ir::Stmt& statement);
// Whether the node itself reads or writes memory. Its first operand is then the place.
[[nodiscard]] bool isAccess(const ir::Node& node);
// Whether it, or a node below it, writes memory.
[[nodiscard]] bool writesMemory(const ir::Node& node);
// A literal, an id or a variable: it costs nothing to repeat.
[[nodiscard]] bool isAtom(const ir::Expr& expr);
// An atom whose value no statement can change.
[[nodiscard]] bool isFixed(const ir::Expr& expr);
// Whether computing it once, into a `let`, is safe and may save work. It writes nothing. A tile
// must load nothing and depend on a variable: lowering wants to see loads and ranges in place.
[[nodiscard]] bool isWorthNaming(const ir::Node& node);
[[nodiscard]] int sizeOf(const ir::Node& node);

// Of a scalar or a record. A tile gets a scalar, which broadcasts.
[[nodiscard]] ir::Expr zeroOf(const ir::Type& type);

// The node itself if these are its operands already.
[[nodiscard]] ir::Node rebuilt(const ir::Node& node, std::vector<ir::Node> operands);

// `o[0] += sum(t, 0)` runs once for the block. With its tile gone it would run in each thread, so
// a changed statement of that kind gets a slice of one cell as its target.
[[nodiscard]] ir::Stmt keepLevel(const ir::Stmt& original, const ir::Stmt& changed);
// `rewrite`, with `keepLevel` for each statement.
[[nodiscard]] ir::Node rewriteKeepingLevels(const ir::Node& node, const ir::After& after);

// The kernel with a body in which constants may have reached the step of a loop. A step of 0 has no
// type; a defined program never comes to such a loop, so it goes.
[[nodiscard]] ir::Kernel withSimplifiedBody(const ir::Kernel& kernel, const ir::Stmt& body);

}  // namespace tilefuzz::compiler
