#include "executor/gpu/driver.h"

#include <dlfcn.h>

#include <cstdlib>

// Two steps, so that cuda.h can first give a name its version: cuMemAllocHost_v2.
#define TILEFUZZ_QUOTE(name) #name
#define TILEFUZZ_SYMBOL(name) TILEFUZZ_QUOTE(name)

namespace tilefuzz::executor::gpu {

Result<Driver> Driver::load(const std::string& library) {
  // We use one stream, and each hardware queue that we do without makes a context start sooner.
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", /*replace=*/0);
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) return failure("no CUDA driver: {}", dlerror());

  Driver driver;
  const char* missing = nullptr;
  const auto find = [&]<class Function>(Function& function, const char* symbol) {
    function = reinterpret_cast<Function>(dlsym(handle, symbol));
    // CUDA 12.8 gave this one a second version, with the same parameters.
    if (function == nullptr && std::string_view(symbol) == "cuEventElapsedTime_v2")
      function = reinterpret_cast<Function>(dlsym(handle, "cuEventElapsedTime"));
    if (function == nullptr) missing = symbol;
  };
#define TILEFUZZ_FIND(name) find(driver.name, TILEFUZZ_SYMBOL(name));
  TILEFUZZ_DRIVER_FUNCTIONS(TILEFUZZ_FIND)
#undef TILEFUZZ_FIND
  if (missing != nullptr) return failure("the CUDA driver is too old: it has no {}", missing);

  const CUresult code = driver.cuInit(0);
  if (code == CUDA_ERROR_NO_DEVICE) return failure("no GPU: the CUDA driver finds no device");
  if (code != CUDA_SUCCESS) return failure("{}", driver.describe({code, "start the CUDA driver"}));
  return driver;
}

std::string Driver::describe(CUresult code) const {
  const char* text = nullptr;
  if (cuGetErrorString(code, &text) == CUDA_SUCCESS) return text;
  return fmt::format("CUDA error {}", static_cast<int>(code));
}

std::string Driver::describe(const DriverFailure& failure) const {
  return fmt::format("cannot {}: {}", failure.action, describe(failure.code));
}

}  // namespace tilefuzz::executor::gpu
