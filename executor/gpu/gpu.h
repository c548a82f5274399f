// The executor that runs PTX on a real GPU, under conditions that make hidden bugs show.
//
// The CUDA driver is only ever loaded in a child process, which is replaced after a fault or a
// hang. So make an executor in the process that will use it, not before a fork.
#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "diagnostic/error.h"
#include "executor/executor.h"

namespace tilefuzz::executor::gpu {

struct Options {
  // Each is a path, or a program on PATH, in $CUDA_HOME/bin or in /usr/local/cuda/bin.
  std::string ptxas = "ptxas";
  std::string sanitizer = "compute-sanitizer";
  std::string driver = "libcuda.so.1";
  // Taken modulo the number of GPUs that have the first one's chip, so a worker may pass its own
  // index, and no verdict depends on which worker gave it.
  int device = 0;
  // That chip, if it is known. Then nothing waits for the driver until there is code to run.
  int chip = 0;
  // Reruns with poisoned shared memory and random delays, for a kernel that has shared memory or
  // barriers. Any number above 0 about doubles the time that ptxas takes for such a kernel.
  int delayedRuns = 4;
  // A kernel hangs if it runs for this long, alone in a fresh context.
  std::chrono::milliseconds timeout{5000};
};

// It is a `BatchExecutor`, and its runs are the distinct results that it saw. The error names what
// is missing: the toolkit at build time, the driver, a device or ptxas.
[[nodiscard]] Result<std::unique_ptr<Executor>> makeGpu(const Options& options = {});

struct DeviceInfo {
  std::string name;
  int chip = 0;  // 90 for sm_90.
};

struct DriverInfo {
  std::string cudaVersion;          // The newest that it supports, such as "13.0".
  std::vector<DeviceInfo> devices;  // Never empty.
};

struct ToolInfo {
  std::string path;
  std::string version;
};

// What this machine has, or why not.
struct Probe {
  Result<DriverInfo> driver;
  Result<ToolInfo> ptxas;
  Result<ToolInfo> sanitizer;
};

[[nodiscard]] Probe probe(const Options& options = {});

}  // namespace tilefuzz::executor::gpu
