// Bisects a regression: each revision's code for one program is held to the base's.
#pragma once

#include "triage/bisect.h"
#include "triage/compare/gauge.h"

namespace tilefuzz::triage::compare {

// The base compiles now, so its files may be gone by the time that the others do.
[[nodiscard]] Result<Examiner> yardstick(const ir::Kernel& kernel, const Setup& base,
                                         const Instruments& instruments);

}  // namespace tilefuzz::triage::compare
