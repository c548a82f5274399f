// TileLang as a compiler under test. docs/tilelang.md says how programs are written for it.
#pragma once

#include "targets/external/frontend.h"

namespace tilefuzz::targets {

extern const Frontend kTileLang;

}  // namespace tilefuzz::targets
