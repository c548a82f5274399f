// A stand-in for the CUDA driver, so that placement, restarts and timeouts are tested with no GPU.
// Device memory is host memory. It runs no code, but acts out the kernels of gpu_test.cpp by name.
#include "fake_driver.h"

#include <cuda.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <forward_list>
#include <map>
#include <string>
#include <utility>

namespace {

std::map<CUdeviceptr, size_t> mappings;
std::map<uint64_t, size_t> buffers;
std::string moduleText;
std::forward_list<std::string> entries;
CUdevice current = 0;
CUresult fault = CUDA_SUCCESS;
bool hung = false;
bool ranAnotherKernel = false;
double microseconds = 0;  // The clock, which only kernels advance.
const uint32_t* gate = nullptr;
uint32_t gateOpensAt = 0;

void* host(CUdeviceptr address) {
  void* pointer = nullptr;
  std::memcpy(static_cast<void*>(&pointer), &address, sizeof pointer);
  return pointer;
}

void poke(CUdeviceptr address) {
  for (const auto& [start, size] : mappings)
    if (address - start < size) {
      *static_cast<uint8_t*>(host(address)) = 1;
      return;
    }
  fault = CUDA_ERROR_ILLEGAL_ADDRESS;
}

template <class T, class Value>
CUresult give(T* result, Value value) {
  *result = value;
  return CUDA_SUCCESS;
}

CUresult copy(void* to, const void* from, size_t size) {
  std::memcpy(to, from, size);
  return CUDA_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): cuda.h names them its own way.
CUresult cuInit(unsigned) { return CUDA_SUCCESS; }
CUresult cuDriverGetVersion(int* version) { return give(version, 12040); }
CUresult cuGetErrorString(CUresult, const char** text) { return give(text, "a fault"); }
CUresult cuDeviceGetCount(int* count) { return give(count, 3); }
CUresult cuDeviceGet(CUdevice* device, int index) { return give(device, index); }
CUresult cuDeviceGetName(char* name, int, CUdevice) { return copy(name, "Fake", sizeof "Fake"); }
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice device) {
  // The second GPU has another chip.
  const int minor = device == 1 ? 0 : 6;
  return give(value, which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 8 : minor);
}
CUresult cuDevicePrimaryCtxSetFlags(CUdevice, unsigned) { return CUDA_SUCCESS; }
CUresult cuDevicePrimaryCtxRetain(CUcontext*, CUdevice device) { return give(&current, device); }
CUresult cuCtxSetCurrent(CUcontext) { return CUDA_SUCCESS; }
CUresult cuModuleLoadData(CUmodule*, const void* image) {
  return give(&moduleText, static_cast<const char*>(image));
}
CUresult cuModuleUnload(CUmodule) { return CUDA_SUCCESS; }
CUresult cuModuleGetFunction(CUfunction* function, CUmodule, const char* name) {
  return give(function, reinterpret_cast<CUfunction>(&entries.emplace_front(name)));
}
CUresult cuFuncSetAttribute(CUfunction, CUfunction_attribute, int) { return CUDA_SUCCESS; }

CUresult cuTensorMapEncodeTiled(CUtensorMap*, CUtensorMapDataType, cuuint32_t, void*,
                                const cuuint64_t*, const cuuint64_t*, const cuuint32_t*,
                                const cuuint32_t*, CUtensorMapInterleave, CUtensorMapSwizzle,
                                CUtensorMapL2promotion, CUtensorMapFloatOOBfill) {
  return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ,
                        unsigned blockX, unsigned blockY, unsigned blockZ, unsigned sharedBytes,
                        CUstream, void** parameters, void**) {
  const std::string& name = *reinterpret_cast<const std::string*>(function);
  if (runFakeLaunch != nullptr) {
    if (!runFakeLaunch({moduleText.c_str(),
                        name,
                        {gridX, gridY, gridZ},
                        {blockX, blockY, blockZ},
                        sharedBytes,
                        parameters,
                        buffers}))
      fault = CUDA_ERROR_ILLEGAL_ADDRESS;
    return CUDA_SUCCESS;
  }
  const std::string entry = name.substr(0, name.find('$'));
  if (entry == "names_gpu") poke(*static_cast<CUdeviceptr*>(parameters[0]) + current);
  // It takes as many microseconds as its first byte says, and then spoils that input.
  if (entry == "wait")
    microseconds +=
        std::exchange(*static_cast<uint8_t*>(host(*static_cast<CUdeviceptr*>(parameters[0]))), 0);
  if (entry == "poke")
    poke(*static_cast<CUdeviceptr*>(parameters[0]) + *static_cast<int64_t*>(parameters[1]));
  if (entry == "crashes_driver") std::abort();
  hung = entry == "spin";
  if (entry != "faults_after_another")
    ranAnotherKernel = true;
  else if (ranAnotherKernel)
    fault = CUDA_ERROR_ILLEGAL_ADDRESS;
  return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream) {
  if (hung || (gate != nullptr && *std::exchange(gate, nullptr) < gateOpensAt)) pause();
  return fault;
}
CUresult cuStreamWaitValue32(CUstream, CUdeviceptr address, cuuint32_t value, unsigned) {
  gateOpensAt = value;
  return give(&gate, static_cast<const uint32_t*>(host(address)));
}

CUresult cuEventCreate(CUevent* event, unsigned) {
  return give(event, reinterpret_cast<CUevent>(new double));
}
CUresult cuEventDestroy(CUevent event) {
  delete reinterpret_cast<double*>(event);
  return CUDA_SUCCESS;
}
CUresult cuEventRecord(CUevent event, CUstream) {
  return give(reinterpret_cast<double*>(event), microseconds);
}
CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return give(milliseconds,
              (*reinterpret_cast<double*>(end) - *reinterpret_cast<double*>(start)) / 1000);
}

CUresult cuMemAllocHost(void** start, size_t size) { return give(start, std::malloc(size)); }
CUresult cuMemFreeHost(void* start) {
  std::free(start);
  return CUDA_SUCCESS;
}
CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t size, CUstream) {
  buffers[to] = size;
  return copy(host(to), from, size);
}
CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t size, CUstream) {
  return copy(to, host(from), size);
}

CUresult cuMemGetAllocationGranularity(size_t* size, const CUmemAllocationProp*,
                                       CUmemAllocationGranularity_flags) {
  return give(size, 1 << 16);
}
CUresult cuMemAddressReserve(CUdeviceptr* start, size_t size, size_t, CUdeviceptr,
                             unsigned long long) {
  void* pages = mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return give(start, reinterpret_cast<CUdeviceptr>(pages));
}
CUresult cuMemAddressFree(CUdeviceptr start, size_t size) {
  munmap(host(start), size);
  return CUDA_SUCCESS;
}
CUresult cuMemCreate(CUmemGenericAllocationHandle*, size_t, const CUmemAllocationProp*,
                     unsigned long long) {
  return CUDA_SUCCESS;
}
CUresult cuMemRelease(CUmemGenericAllocationHandle) { return CUDA_SUCCESS; }
CUresult cuMemMap(CUdeviceptr start, size_t size, size_t, CUmemGenericAllocationHandle,
                  unsigned long long) {
  return give(&mappings[start], size);
}
CUresult cuMemUnmap(CUdeviceptr start, size_t) { return give(&mappings[start], 0); }
CUresult cuMemSetAccess(CUdeviceptr start, size_t size, const CUmemAccessDesc*, size_t) {
  mprotect(host(start), size, PROT_READ | PROT_WRITE);
  return CUDA_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
