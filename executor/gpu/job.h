// What the process that holds the GPU is asked to do, and what it answers.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "launch/launch.h"

namespace tilefuzz::executor::gpu {

// The end of each buffer that touches an unmapped page.
enum class Guard : uint8_t { After, Before };

// One way of running a kernel.
struct Variant {
  Guard guard = Guard::After;
  uint32_t delaySeed = 0;  // 0 runs the kernel itself, and any other its delayed twin.
};

struct Job {
  std::string cubin;
  launch::Launch launch;
  std::vector<Variant> variants = {Variant{}};
};

// The twin takes the seed as one more parameter.
[[nodiscard]] inline std::string delayedName(const std::string& entry) {
  return entry + "$delayed";
}

}  // namespace tilefuzz::executor::gpu
