// The steps from a job to a launch, which running and timing share. A failure of the driver throws
// `DriverFailure`.
#pragma once

#include <cstdint>
#include <vector>

#include "executor/gpu/driver.h"
#include "executor/gpu/job.h"

namespace tilefuzz::executor::gpu {

// A kernel, ready to launch.
struct Call {
  CUfunction function = nullptr;
  std::vector<std::vector<uint8_t>> parameters;
};

[[nodiscard]] CUmodule loadModule(const Driver& driver, const Job& job);
[[nodiscard]] CUfunction findEntry(const Driver& driver, CUmodule module, const std::string& name,
                                   const launch::Launch& launch);
// `addresses` has an entry for each argument, of which those of the buffers are read.
[[nodiscard]] std::vector<std::vector<uint8_t>> parametersFor(
    const Driver& driver, const Job& job, const std::vector<CUdeviceptr>& addresses);
void start(const Driver& driver, Call& call, const launch::Launch& launch);

}  // namespace tilefuzz::executor::gpu
