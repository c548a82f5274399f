// An executor that gains from being given many kernels at once, and runs them while its caller
// works on.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "diagnostic/error.h"
#include "executor/executor.h"

namespace tilefuzz::executor {

// A kernel in a batch.
struct Order {
  Source code;
  launch::Launch launch;
  // Each stands in for the launch's arguments in one more run, and has buffers of the same sizes.
  std::vector<std::vector<launch::Argument>> furtherInputs;
  std::optional<int> level;  // Of the assembler's optimiser.
};

// The runs on the launch's own arguments, and then on each further input. There are none for a
// kernel that did not assemble or did not end. Nothing here has been confirmed, as `run` would.
using Yield = Judged<std::vector<Runs>>;

class BatchExecutor : public Executor {
 public:
  // Assembles the kernels and queues them. `run` may still be called, and waits for the queue.
  virtual void submit(std::span<const Order> orders) = 0;
  // The yield of each order of the oldest batch, or nothing if that has not ended.
  [[nodiscard]] virtual std::optional<std::vector<Yield>> collect(bool wait) = 0;
  // An executor that starts in the background may fail to, after it has been made.
  [[nodiscard]] virtual std::optional<Error> failureToStart() const = 0;
};

}  // namespace tilefuzz::executor
