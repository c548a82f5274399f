// The flags that say what a regression is, which `compare`, `reduce` and `bisect` share.
#pragma once

#include "harness/command.h"
#include "harness/output.h"
#include "triage/compare/corpus.h"

namespace tilefuzz::harness {

[[nodiscard]] Flags measureFlags();
// Those that tell the head from the base, apart from the compilers' names.
[[nodiscard]] Flags headFlags();

// The usual setup, with the faults and the `headFlags` for the head alone. `headFlag` names the
// head's compiler, and `programs` is how many will be compared.
[[nodiscard]] triage::compare::Plan planFrom(const Arguments& arguments,
                                             const std::string& headFlag, int64_t programs = 1);
[[nodiscard]] triage::compare::Instruments instrumentsFrom(const Arguments& arguments,
                                                           const triage::Setup& base,
                                                           const triage::Setup& head,
                                                           int64_t programs = 1);

// The command that gives the file to `compare` or `reduce`, to look at that measure.
[[nodiscard]] std::string regressionCommand(std::string_view verb, const std::string& path,
                                            const Arguments& arguments,
                                            const triage::compare::Plan& plan,
                                            triage::compare::Measure measure);

[[nodiscard]] json::Object jsonOf(const triage::compare::Change& change);

}  // namespace tilefuzz::harness
