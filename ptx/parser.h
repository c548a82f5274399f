// Reads PTX. It checks the grammar only: whether an instruction exists is for its user to say.
#pragma once

#include <vector>

#include "diagnostic/source.h"
#include "ptx/module.h"

namespace tilefuzz::ptx {

[[nodiscard]] Result<Module> parse(const Source& source);

// Reads statements as they would stand in a body, for code that is injected into one.
[[nodiscard]] Result<std::vector<Statement>> parseStatements(const Source& source);

}  // namespace tilefuzz::ptx
