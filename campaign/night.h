// One search with one seed against one build of a compiler. It may take several runs.
#pragma once

#include <cstdint>

#include "targets/target.h"

namespace tilefuzz::campaign {

struct Night {
  int64_t number = 0;  // In its folder, from 1.
  uint64_t seed = 0;
  targets::Identity target;
  bool resumed = false;
  double seconds = 0;  // Resumes included.
};

}  // namespace tilefuzz::campaign
