// Triton, as a target. docs/triton.md says how programs are written for it.
#pragma once

#include "targets/external/frontend.h"

namespace tilefuzz::targets {

extern const Frontend kTriton;

}  // namespace tilefuzz::targets
