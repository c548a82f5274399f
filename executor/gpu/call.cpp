#include "executor/gpu/call.h"

#include <bit>
#include <cstring>

#include "launch/supply.h"

namespace tilefuzz::executor::gpu {
namespace {

void encode(const Driver& driver, const launch::TensorMap& map, CUdeviceptr address,
            uint8_t* bytes) {
  // The driver refuses a null list, even for one axis.
  std::vector<uint64_t> strides = map.strides;
  strides.push_back(0);
  CUtensorMap encoded{};
  Driver::check(
      driver.cuTensorMapEncodeTiled(
          &encoded, static_cast<CUtensorMapDataType>(map.dataType), map.extents.size(),
          std::bit_cast<void*>(address), map.extents.data(), strides.data(), map.box.data(),
          map.elementStrides.data(), static_cast<CUtensorMapInterleave>(map.interleave),
          static_cast<CUtensorMapSwizzle>(map.swizzle),
          static_cast<CUtensorMapL2promotion>(map.l2Promotion),
          static_cast<CUtensorMapFloatOOBfill>(map.fill)),
      "encode a tensor map");
  std::memcpy(bytes, &encoded, sizeof encoded);
}

}  // namespace

CUmodule loadModule(const Driver& driver, const Job& job) {
  CUmodule module = nullptr;
  Driver::check(driver.cuModuleLoadData(&module, job.cubin.data()), "load the module");
  return module;
}

CUfunction findEntry(const Driver& driver, CUmodule module, const std::string& name,
                     const launch::Launch& launch) {
  CUfunction function = nullptr;
  Driver::check(driver.cuModuleGetFunction(&function, module, name.c_str()), "load the entry");
  if (launch.dynamicSharedBytes > 0)
    Driver::check(
        driver.cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                  launch.dynamicSharedBytes),
        "give the kernel that much shared memory");
  return function;
}

std::vector<std::vector<uint8_t>> parametersFor(const Driver& driver, const Job& job,
                                                const std::vector<CUdeviceptr>& addresses) {
  std::vector<std::vector<uint8_t>> parameters = job.parameters;
  const std::vector<launch::Binding> bindings = launch::bindingsOf(job.launch);
  for (size_t i = 0; i < bindings.size(); ++i) {
    const ptx::Place& place = job.places[i];
    uint8_t* const bytes = &parameters[place.parameter][place.offset];
    const auto* at = std::get_if<launch::ArgumentAt>(&bindings[i]);
    if (at != nullptr && std::holds_alternative<launch::Buffer>(job.launch.arguments[at->position]))
      std::memcpy(bytes, &addresses[at->position], sizeof(CUdeviceptr));
    if (const auto* map = std::get_if<launch::TensorMap>(&bindings[i]))
      encode(driver, *map, addresses[map->position], bytes);
  }
  return parameters;
}

void start(const Driver& driver, Call& call, const launch::Launch& launch) {
  std::vector<void*> pointers;
  pointers.reserve(call.parameters.size());
  for (auto& bytes : call.parameters) pointers.push_back(bytes.data());
  Driver::check(driver.cuLaunchKernel(call.function, launch.grid.x, launch.grid.y, launch.grid.z,
                                      launch.block.x, launch.block.y, launch.block.z,
                                      launch.dynamicSharedBytes, nullptr, pointers.data(), nullptr),
                "launch the kernel");
}

}  // namespace tilefuzz::executor::gpu
