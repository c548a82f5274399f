// Runs jobs on a GPU that a child process holds, and replaces the child when a job spoils it.
//
// A failure is reported only as it appears in a fresh context, so it cannot be the doing of an
// earlier job.
#pragma once

#include <optional>

#include "executor/gpu/gpu.h"
#include "executor/gpu/job.h"
#include "process/child.h"

namespace tilefuzz::executor::gpu {

class DeviceProcess {
 public:
  [[nodiscard]] static Result<DeviceProcess> start(const Options& options);

  [[nodiscard]] int chip() const { return chip_; }

  // Gives the distinct results of the variants.
  [[nodiscard]] Judged<Runs> run(const Job& job);
  // A failure is not confirmed, since it only means that there is no time to give.
  [[nodiscard]] Judged<Laps> time(const Duel& duel);

 private:
  explicit DeviceProcess(Options options) : options_(std::move(options)) {}

  Result<void> startChild();
  Judged<Runs> submit(const Job& job, std::chrono::milliseconds timeout);
  Judged<Runs> runEachAlone(const Job& job);

  Options options_;
  int chip_ = 0;
  std::optional<process::Child> child_;
  bool fresh_ = true;  // No context that we hold has run a job.
};

// Asks the driver in a child, since a process that has loaded it can no longer fork safely.
[[nodiscard]] Result<DriverInfo> probeDriver(const Options& options);

}  // namespace tilefuzz::executor::gpu
