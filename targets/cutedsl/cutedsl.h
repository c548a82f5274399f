// NVIDIA's CuTe DSL as a target.
#pragma once

#include "targets/external/frontend.h"

namespace tilefuzz::targets {

extern const Frontend kCuteDsl;

}  // namespace tilefuzz::targets
