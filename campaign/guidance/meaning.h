// Whether the early passes of a compiler may have changed what a program means.
#pragma once

#include <string>

#include "oracle/expectation.h"

namespace tilefuzz::campaign {

// Interprets the text that the passes made of a program with this answer. A yes is no verdict, only
// a reason to test the program: the interpreter is stricter than a chip.
[[nodiscard]] bool seemsAltered(const std::string& optimised, const oracle::Expectation& expected);

}  // namespace tilefuzz::campaign
