// ---- The GPU. The driver is loaded at run time, so that the file needs no flag to link.
#pragma once

#include <cuda.h>
#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <string>

namespace repro {

constexpr int kWrong = 1;
constexpr int kBadUsage = 2;
constexpr int kNotJudged = 125;

// It does not wait for a kernel that hangs.
[[noreturn]] inline void finish(int status, const std::string& message) {
  std::puts(message.c_str());
  std::fflush(stdout);
  _exit(status);
}

inline void* driverFunction(const char* name) {
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  void* const function = library != nullptr ? dlsym(library, name) : nullptr;
  if (function == nullptr) finish(kNotJudged, "SKIPPED: there is no CUDA driver");
  return function;
}

// cuda.h maps many a name to a later version, so the name is expanded before it is quoted.
#define REPRO_QUOTE(name) #name
#define REPRO_DRIVER(name) reinterpret_cast<decltype(&name)>(driverFunction(REPRO_QUOTE(name)))
#define REPRO_CALL(name, ...) require(REPRO_DRIVER(name)(__VA_ARGS__), #name)

inline std::string nameOf(CUresult error) {
  const char* name = "an unknown error";
  REPRO_DRIVER(cuGetErrorName)(error, &name);
  return name;
}

inline void require(CUresult result, const std::string& call) {
  if (result != CUDA_SUCCESS) finish(kNotJudged, "SKIPPED: " + call + " gives " + nameOf(result));
}

inline void openGpu() {
  CUcontext context = nullptr;
  REPRO_CALL(cuInit, 0);
  REPRO_CALL(cuDevicePrimaryCtxRetain, &context, 0);
  REPRO_CALL(cuCtxSetCurrent, context);
}

// The end of a buffer that touches unmapped pages, which make a stray access fault.
enum class Guard { None, After, Before };

inline CUdeviceptr allocate(size_t size, Guard guard) {
  CUdeviceptr start = 0;
  if (guard == Guard::None) {
    REPRO_CALL(cuMemAlloc, &start, size > 0 ? size : 1);
    return start;
  }
  constexpr size_t kGuardBytes = size_t{1} << 30;
  CUmemAllocationProp kind = {};
  kind.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  kind.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  size_t page = 0;
  REPRO_CALL(cuMemGetAllocationGranularity, &page, &kind, CU_MEM_ALLOC_GRANULARITY_MINIMUM);
  const size_t mapped = (size / page + 1) * page;
  REPRO_CALL(cuMemAddressReserve, &start, mapped + 2 * kGuardBytes, 0, 0, 0);
  start += kGuardBytes;
  CUmemGenericAllocationHandle pages = 0;
  REPRO_CALL(cuMemCreate, &pages, mapped, &kind, 0);
  REPRO_CALL(cuMemMap, start, mapped, 0, pages, 0);
  const CUmemAccessDesc access = {kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  REPRO_CALL(cuMemSetAccess, start, mapped, &access, 1);
  return guard == Guard::Before ? start : start + mapped - size;
}

// `code` is PTX or a cubin. The block's size limits the registers of a thread.
inline CUfunction load(const std::string& code, const std::string& entry, size_t threads) {
  const size_t fit = 65536 / ((threads + 127) / 128 * 128) / 8 * 8;
  std::string log(4096, '\0');
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
                            CU_JIT_MAX_REGISTERS};
  void* values[] = {&log[0], reinterpret_cast<void*>(log.size()), reinterpret_cast<void*>(fit)};
  CUmodule module = nullptr;
  const CUresult result =
      REPRO_DRIVER(cuModuleLoadDataEx)(&module, code.c_str(), fit < 255 ? 3 : 2, options, values);
  // Code for a later chip is invalid too, as the driver sees it.
  if (result == CUDA_ERROR_INVALID_PTX && log.find("target") == std::string::npos)
    finish(kWrong, std::string("FAILED: the driver refuses the PTX\n") + log.c_str());
  require(result, "loading the code");
  CUfunction function = nullptr;
  REPRO_CALL(cuModuleGetFunction, &function, module, entry.c_str());
  return function;
}

inline void awaitKernel(int seconds, const std::string& when) {
  CUresult result = CUDA_SUCCESS;
  for (int waited = 0; (result = REPRO_DRIVER(cuStreamQuery)(nullptr)) == CUDA_ERROR_NOT_READY;
       usleep(1000))
    if (++waited > 1000 * seconds) finish(kWrong, "FAILED " + when + ": the kernel does not end");
  if (result != CUDA_SUCCESS)
    finish(kWrong, "FAILED " + when + ": the GPU stopped the kernel with " + nameOf(result));
}

// Shared memory keeps what the last kernel left, which is often the right answer. This leaves
// poison.
inline void poisonSharedMemory() {
  static const CUfunction poison = load(R"(.version 7.0
.target sm_70
.address_size 64
.extern .shared .align 4 .b8 all[];
.visible .entry poison() {
  .reg .b32 %at, %end, %a;
  .reg .pred %more;
  mov.u32 %at, all;
  mov.u32 %end, %dynamic_smem_size;
  add.u32 %end, %end, %at;
  mov.u32 %a, %tid.x;
  mad.lo.u32 %at, %a, 4, %at;
next:
  st.volatile.shared.u32 [%at], 0xcdcdcdcd;
  add.u32 %at, %at, 1024;
  setp.lt.u32 %more, %at, %end;
  @%more bra next;
  ret;
})",
                                        "poison", 256);
  int bytes = 0;
  int processors = 0;
  REPRO_CALL(cuDeviceGetAttribute, &bytes, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
             0);
  REPRO_CALL(cuDeviceGetAttribute, &processors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 0);
  REPRO_CALL(cuFuncSetAttribute, poison, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes);
  REPRO_CALL(cuLaunchKernel, poison, 2 * processors, 1, 1, 256, 1, 1, bytes, nullptr, nullptr,
             nullptr);
}

}  // namespace repro
