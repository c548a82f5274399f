// A CUDA context in this very process. A fault spoils it for good and a hung kernel never gives it
// back, so only a child that can be replaced uses this.
#pragma once

#include <functional>
#include <memory>

#include "executor/gpu/gpu.h"
#include "executor/gpu/job.h"

namespace tilefuzz::executor::gpu {

class Device {
 public:
  virtual ~Device() = default;

  [[nodiscard]] virtual int chip() const = 0;

  // Gives the distinct results of the variants, and that of each further input. A job with no cubin
  // has that of the last. It calls `onLaunched` once a kernel is running, after which any step may
  // wait for that kernel.
  [[nodiscard]] virtual Yield run(const Job& job, const std::function<void()>& onLaunched) = 0;
  // It calls `onLaunched` for each lap.
  [[nodiscard]] virtual Judged<Laps> time(const Duel& duel,
                                          const std::function<void()>& onLaunched) = 0;
};

[[nodiscard]] Result<std::unique_ptr<Device>> openDevice(const Options& options);
[[nodiscard]] Result<DriverInfo> describeDriver(const Options& options);

}  // namespace tilefuzz::executor::gpu
