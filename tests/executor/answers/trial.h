// A kernel whose answer the GPU gives and the simulator must repeat, and how answers are compared.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "executor/executor.h"

namespace tilefuzz::answers {

// How far a float may lie from the exact result. The largest of the three bounds holds.
struct Tolerance {
  double ulps = 0;
  double relative = 0;
  double absolute = 0;
  bool anyNan = false;  // The sign and the payload of a NaN do not count.

  [[nodiscard]] bool isExact() const { return ulps == 0 && relative == 0 && absolute == 0; }
};

struct Trial {
  Source code;
  launch::Launch launch;
  Tolerance tolerance;
};

// Trials are made on demand, since together their operands are large.
struct NamedTrial {
  std::string name;  // It holds no space.
  std::function<Trial()> make;
};
using Suite = std::vector<NamedTrial>;

// The bytes of each buffer that the kernel may write, in the order of the launch.
using Answer = std::vector<std::vector<uint8_t>>;

// It is an error if the executor reports anything, or if its runs differ.
[[nodiscard]] Result<Answer> answerOf(executor::Executor& executor, const Trial& trial);

// Each names the first wrong cells, with their operands where it can.
[[nodiscard]] Result<void> compare(const Trial& trial, const Answer& simulated, const Answer& gpu);
[[nodiscard]] Result<void> compareWithSummary(const Trial& trial, const Answer& simulated,
                                              const std::string& summary);

// One line that can stand for an answer: a hash of all of it if it is exact, and otherwise a sample
// of its cells.
[[nodiscard]] std::string summarize(const Trial& trial, const Answer& answer);

}  // namespace tilefuzz::answers
