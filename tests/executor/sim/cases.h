// Tables of kernels, each with the outcome that the simulator must give it.
#pragma once

#include <string>
#include <vector>

#include "kernel.h"

namespace tilefuzz::executor {

struct Case {
  const char* name;
  std::string outcome;
  Kernel kernel;
};

inline void check(const std::vector<Case>& cases) {
  for (const auto& [name, outcome, kernel] : cases) {
    const Judged<Runs> runs = kernel.run();
    EXPECT_EQ(kernel.outcome(), outcome) << name << ": " << (runs ? "" : runs.error().summary);
  }
}

inline constexpr const char* kClean = "clean";
inline constexpr const char* kUnwritten = "illegal-access unwritten-memory";

// Pieces of a body.
inline std::string fill() { return "st.shared.u32 [myS], t;"; }
inline std::string bar() { return "bar.sync 0;"; }
inline std::string use() { return "st.global.u32 [myOut], r0;"; }
// Reads the word of thread `t ^ distance`.
inline std::string readOther(int distance) {
  return "xor.b32 r8, myS, " + std::to_string(4 * distance) + "; ld.shared.u32 r0, [r8];";
}

}  // namespace tilefuzz::executor
