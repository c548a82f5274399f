// The CUDA driver's functions, loaded at run time so that the binary starts without a driver.
#pragma once

#include <cuda.h>

#include <string>

#include "diagnostic/error.h"

// clang-format off
#define TILEFUZZ_DRIVER_FUNCTIONS(X)                                                               \
  X(cuInit) X(cuDriverGetVersion) X(cuGetErrorString)                                              \
  X(cuDeviceGetCount) X(cuDeviceGet) X(cuDeviceGetName) X(cuDeviceGetAttribute)                    \
  X(cuDevicePrimaryCtxSetFlags) X(cuDevicePrimaryCtxRetain) X(cuCtxSetCurrent)                     \
  X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetFunction) X(cuFuncSetAttribute)               \
  X(cuLaunchKernel) X(cuStreamSynchronize)                                                         \
  X(cuMemAllocHost) X(cuMemFreeHost) X(cuMemcpyHtoDAsync) X(cuMemcpyDtoHAsync)                     \
  X(cuMemGetAllocationGranularity) X(cuMemAddressReserve) X(cuMemAddressFree)                      \
  X(cuMemCreate) X(cuMemRelease) X(cuMemMap) X(cuMemUnmap) X(cuMemSetAccess)                     \
  X(cuEventCreate) X(cuEventDestroy) X(cuEventRecord) X(cuEventElapsedTime)                        \
  X(cuStreamWaitValue32) X(cuTensorMapEncodeTiled)
// clang-format on

namespace tilefuzz::executor::gpu {

// Thrown by `Driver::check`, and caught before it leaves this library.
struct DriverFailure {
  CUresult code;
  const char* action;  // What we were trying to do, such as "load the module".
};

struct Driver {
#define TILEFUZZ_DECLARE(name) decltype (&::name)(name) = nullptr;
  TILEFUZZ_DRIVER_FUNCTIONS(TILEFUZZ_DECLARE)
#undef TILEFUZZ_DECLARE

  // Loads and initialises the driver, which then stays for the life of the process.
  [[nodiscard]] static Result<Driver> load(const std::string& library);

  static void check(CUresult code, const char* action) {
    if (code != CUDA_SUCCESS) throw DriverFailure{code, action};
  }

  [[nodiscard]] std::string describe(CUresult code) const;
  // "cannot ACTION: REASON"
  [[nodiscard]] std::string describe(const DriverFailure& failure) const;
};

}  // namespace tilefuzz::executor::gpu
