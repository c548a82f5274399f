// Takes the place of device.cpp in a build that has no cuda.h.
#include "executor/gpu/device.h"

namespace tilefuzz::executor::gpu {

Result<DriverInfo> describeDriver(const Options&) {
  return failure("no GPU executor: this tilefuzz was built without the CUDA Toolkit");
}

Result<std::unique_ptr<Device>> openDevice(const Options& options) {
  return std::unexpected(describeDriver(options).error());
}

}  // namespace tilefuzz::executor::gpu
