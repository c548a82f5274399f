// The long-lived process in which a compiler runs. When it dies, only that request is affected.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "launch/verdict.h"
#include "process/child.h"

namespace tilefuzz::targets {

// SIGKILL comes from outside, and mostly from a system that is short of memory.
[[nodiscard]] bool wasKilled(const process::Ending& ending);

class Worker {
 public:
  // Runs in the child.
  using Service = std::function<std::string(std::string_view request)>;

  using Starter = std::function<Result<process::Child>()>;

  // Its children are copies of this process.
  explicit Worker(Service service);
  explicit Worker(Starter starter) : starter_(std::move(starter)) {}

  // A child that dies or misses the time limit gives a `compiler-crash`, whose kind is the same for
  // all programs that end it in the same way.
  [[nodiscard]] Judged<std::string> ask(std::string_view request, process::Clock::duration limit);

  // Makes sure of a child for one more request, as `ask` does.
  [[nodiscard]] Result<void> start();
  void stop() { child_.reset(); }

 private:
  Starter starter_;
  std::optional<process::Child> child_;
  int requests_ = 0;  // That this child has served.
};

}  // namespace tilefuzz::targets
