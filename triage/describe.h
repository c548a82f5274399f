// Verdicts as people read them.
#pragma once

#include <string>

#include "triage/blame.h"
#include "triage/outcome.h"
#include "triage/setup.h"

namespace tilefuzz::triage {

// The judgement, with each executor's opinion among its evidence where they differ.
[[nodiscard]] Judgement explain(const Outcome& outcome);

void addBlame(Judgement& judgement, const Blame& blame);

// "VERDICT: SUMMARY".
[[nodiscard]] std::string headline(const Judgement& judgement);

// The headline, then one aligned line for each piece of evidence. It ends with a line end.
[[nodiscard]] std::string describe(const Judgement& judgement);
[[nodiscard]] std::string describeEvidence(const std::string& label, const std::string& line);

// Quoted, if the shell needs that.
[[nodiscard]] std::string shellWord(const std::string& text);

// The shell command that gives the file to `tilefuzz VERB` under the same setup.
[[nodiscard]] std::string commandFor(std::string_view verb, const std::string& path,
                                     const Setup& setup);

}  // namespace tilefuzz::triage
