// A test of the CUDA that TileLang writes, which needs no GPU.
#pragma once

#include <optional>
#include <string>

#include "triage/export/export.h"

namespace tilefuzz::triage {

// What the bad compiler writes with the blamed pass off, if that is right and is code for the
// same kernel.
[[nodiscard]] std::optional<std::string> codeWithoutCulprit(Subject& subject);

// The Python function `test_lowered_code`, or why there can be none. The judges must have been
// given the source that the test will lower, whose kernel is `name`.
[[nodiscard]] Result<std::string> testOfLoweredCode(
    Subject& subject, const std::string& name, const std::optional<std::string>& withoutCulprit);

}  // namespace tilefuzz::triage
