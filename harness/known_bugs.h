// The flag that names a file of known bugs, and what `run` makes of them.
#pragma once

#include "harness/command.h"
#include "harness/output.h"
#include "triage/known_bugs.h"

namespace tilefuzz::harness {

inline constexpr Flag kKnownBugsFlag = {
    "known-bugs", "FILE", "Bugs that have been reported, or 'shipped' for those that tilefuzz has"};
[[nodiscard]] triage::KnownBugs knownBugsFrom(const Arguments& arguments);

// Adds the failure's traits to `object`, which may give its blame, and to both the bug that it is.
void addKnownBug(Judgement& judgement, json::Object& object, const triage::KnownBugs& known,
                 triage::Judge& judge, const triage::Case& failure);

}  // namespace tilefuzz::harness
