// Elapsed time, in seconds.
#pragma once

#include <chrono>

#include "process/descriptor.h"

namespace tilefuzz::triage {

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(process::Clock::now() - start_).count();
  }

 private:
  process::Clock::time_point start_ = process::Clock::now();
};

}  // namespace tilefuzz::triage
