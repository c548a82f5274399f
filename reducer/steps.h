// All reduction steps. edits.h says what one is, and reducer.cpp in which order they run.
#pragma once

#include "reducer/edits.h"

namespace tilefuzz::reducer {

// unused.cpp

// Removes declarations, functions, records and parameters that nothing reads, and empty branches
// and loops.
[[nodiscard]] ir::Kernel removeUnused(const Subject& subject, Edits& edits);
// All of those at once, and what that leaves unused in turn. Types and scopes must be right.
[[nodiscard]] ir::Kernel withoutUnused(ir::Kernel kernel);
[[nodiscard]] ir::Kernel dropUnusedArguments(const Subject& subject, Edits& edits);

// statements.cpp

// From last to first, so that a reader goes before its writer.
[[nodiscard]] ir::Kernel deleteStatements(const Subject& subject, Edits& edits);
// Replaces a branch or loop by its body.
[[nodiscard]] ir::Kernel unwrapControl(const Subject& subject, Edits& edits);
// Replaces a loop by one of its first trips, with the counter as a parameter.
[[nodiscard]] ir::Kernel keepOneTrip(const Subject& subject, Edits& edits);
// Makes a plain assignment of `+=`, of a masked store and of an atomic, and drops an unused name.
[[nodiscard]] ir::Kernel simplifyStatements(const Subject& subject, Edits& edits);
// Stores a value straight into a new output, in place of the other outputs and all that follows.
[[nodiscard]] ir::Kernel exposeValues(const Subject& subject, Edits& edits);
// Sends what is assigned to a `var` to a new output, and lets its readers see its first value.
[[nodiscard]] ir::Kernel exposeVariables(const Subject& subject, Edits& edits);

// inlining.cpp

// Replaces a `let`, a view, or a `var` that is never assigned by what it stands for.
[[nodiscard]] ir::Kernel inlineNames(const Subject& subject, Edits& edits);
// `var x = a; x += b;` becomes `var x = a + b;`.
[[nodiscard]] ir::Kernel foldAssignments(const Subject& subject, Edits& edits);
[[nodiscard]] ir::Kernel inlineCalls(const Subject& subject, Edits& edits);
// Gives each field of a record variable a variable of its own.
[[nodiscard]] ir::Kernel splitRecords(const Subject& subject, Edits& edits);
// Lets one buffer or variable do the work of two.
[[nodiscard]] ir::Kernel mergeVariables(const Subject& subject, Edits& edits);

// expressions.cpp

// Replaces an expression by a value that it was seen to have.
[[nodiscard]] ir::Kernel useObservedValues(const Subject& subject, Edits& edits);
// Replaces an expression by one of its operands.
[[nodiscard]] ir::Kernel bypassOperators(const Subject& subject, Edits& edits);
// The same in all copies of an expression at once, as in an index and its guard.
[[nodiscard]] ir::Kernel bypassRepeats(const Subject& subject, Edits& edits);
// For what must vary: replaces it by `thread`, `arange`, a loop's counter or a new input.
[[nodiscard]] ir::Kernel useSimpleSources(const Subject& subject, Edits& edits);
[[nodiscard]] ir::Kernel shrinkLiterals(const Subject& subject, Edits& edits);

// operators.cpp

// Puts `+`, `-` or a sum in place of a rarer operator, so that a rare one stays only where the
// failure needs it.
[[nodiscard]] ir::Kernel usePlainerOperators(const Subject& subject, Edits& edits);

// shapes.cpp

[[nodiscard]] ir::Kernel shrinkLaunch(const Subject& subject, Edits& edits);
// Moves an extent of the launch to an earlier, unused axis: from `block.z` to `thread`, say.
[[nodiscard]] ir::Kernel usePlainerIds(const Subject& subject, Edits& edits);
// Changes a size wherever it stands: in extents, in the launch and in literals.
[[nodiscard]] ir::Kernel shrinkSizes(const Subject& subject, Edits& edits);
// Shortens or removes one axis of one buffer.
[[nodiscard]] ir::Kernel trimBuffers(const Subject& subject, Edits& edits);
// Removes all axes of extent 1.
[[nodiscard]] ir::Kernel dropUnitAxes(const Subject& subject, Edits& edits);

// signature.cpp

[[nodiscard]] ir::Kernel dropHintsAndOptions(const Subject& subject, Edits& edits);
// Makes buffers dense and plain, and scalar parameters constants.
[[nodiscard]] ir::Kernel simplifyParameters(const Subject& subject, Edits& edits);
[[nodiscard]] ir::Kernel simplifyInputs(const Subject& subject, Edits& edits);
// Changes an element type to i32 or f32 wherever it stands.
[[nodiscard]] ir::Kernel simplifyTypes(const Subject& subject, Edits& edits);

}  // namespace tilefuzz::reducer
