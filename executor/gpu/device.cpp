#include "executor/gpu/device.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "executor/gpu/call.h"
#include "executor/gpu/timing.h"

namespace tilefuzz::executor::gpu {
namespace {

using launch::Buffer;
using Arguments = std::vector<launch::Argument>;

// Fills the bytes that alignment leaves between a buffer and its guard. It is not the poison, so
// that a stray copy of poison shows.
constexpr uint8_t kSlackByte = 0xA5;

// A buffer with its slack, within the bytes that are copied in and out for each variant.
struct Region {
  size_t argument;
  size_t offset;
  size_t size;
};

struct Layout {
  std::vector<Region> regions;
  size_t size = 0;
};

Layout layOut(const launch::Launch& launch) {
  Layout layout;
  for (size_t i = 0; i < launch.arguments.size(); ++i) {
    const auto* buffer = std::get_if<Buffer>(&launch.arguments[i]);
    if (buffer == nullptr) continue;
    const size_t alignment = std::max(buffer->alignment, byteSize(buffer->element));
    const size_t size = (buffer->bytes.size() + alignment - 1) / alignment * alignment;
    layout.regions.push_back({i, layout.size, size});
    layout.size += size;
  }
  return layout;
}

void pack(const Arguments& arguments, const Layout& layout, uint8_t* image) {
  std::fill_n(image, layout.size, kSlackByte);
  for (const Region& region : layout.regions)
    std::ranges::copy(std::get<Buffer>(arguments[region.argument]).bytes, image + region.offset);
}

Judged<Arguments> unpack(Arguments arguments, const Layout& layout, const uint8_t* image) {
  for (const Region& region : layout.regions) {
    auto& buffer = std::get<Buffer>(arguments[region.argument]);
    const uint8_t* bytes = image + region.offset;
    std::copy_n(bytes, buffer.bytes.size(), buffer.bytes.begin());
    for (size_t at = buffer.bytes.size(); at < region.size; ++at)
      if (bytes[at] != kSlackByte)
        return std::unexpected(
            Judgement{Verdict::IllegalAccess, "stray-write",
                      fmt::format("the kernel writes byte {} of {}, which has {} bytes", at,
                                  buffer.name, buffer.bytes.size())});
  }
  return arguments;
}

Judgement judge(const Driver& driver, const DriverFailure& failure) {
  const auto fault = [&](Verdict verdict, const char* kind) {
    return Judgement{verdict, kind, "the GPU stopped the kernel: " + driver.describe(failure.code)};
  };
  switch (failure.code) {
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE: return fault(Verdict::IllegalAccess, "illegal-address");
    case CUDA_ERROR_MISALIGNED_ADDRESS: return fault(Verdict::IllegalAccess, "misaligned");
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED: return fault(Verdict::IllegalAccess, "device-fault");
    case CUDA_ERROR_LAUNCH_TIMEOUT: return fault(Verdict::Hang, "timeout");
    default: return {Verdict::Unsupported, "driver-error", driver.describe(failure)};
  }
}

CUdevice deviceAt(const Driver& driver, int index) {
  CUdevice device = 0;
  Driver::check(driver.cuDeviceGet(&device, index), "find the GPU");
  return device;
}

int deviceCount(const Driver& driver) {
  int count = 0;
  Driver::check(driver.cuDeviceGetCount(&count), "count the GPUs");
  Driver::check(count == 0 ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS, "find a GPU");
  return count;
}

int chipOf(const Driver& driver, CUdevice device) {
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    Driver::check(driver.cuDeviceGetAttribute(&value, which, device), "ask for the GPU's chip");
    return value;
  };
  return 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
         attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

CUdevice chooseDevice(const Driver& driver, int number) {
  std::vector<CUdevice> alike;
  for (int index = 0; index < deviceCount(driver); ++index)
    if (const CUdevice device = deviceAt(driver, index);
        alike.empty() || chipOf(driver, device) == chipOf(driver, alike.front()))
      alike.push_back(device);
  return alike[number % alike.size()];
}

class CudaDevice final : public Device {
 public:
  CudaDevice(const Driver& driver, CUdevice device)
      : driver_(driver), chip_(chipOf(driver, device)), memory_(driver_, device), pinned_(driver_) {
    // A spinning wait would take a core from the compilers.
    Driver::check(driver_.cuDevicePrimaryCtxSetFlags(device, CU_CTX_SCHED_BLOCKING_SYNC),
                  "configure a CUDA context");
    CUcontext context = nullptr;
    Driver::check(driver_.cuDevicePrimaryCtxRetain(&context, device), "create a CUDA context");
    Driver::check(driver_.cuCtxSetCurrent(context), "enter the CUDA context");
  }

  [[nodiscard]] int chip() const override { return chip_; }

  Yield run(const Job& job, const std::function<void()>& onLaunched) override {
    try {
      return runAll(job, onLaunched);
    } catch (const DriverFailure& failure) {
      return std::unexpected(judge(driver_, failure));
    }
  }

  Judged<Laps> time(const Duel& duel, const std::function<void()>& onLaunched) override {
    try {
      return timeByTurns(driver_, memory_, pinned_, duel, onLaunched);
    } catch (const DriverFailure& failure) {
      return std::unexpected(judge(driver_, failure));
    }
  }

 private:
  // A variant, ready to launch.
  struct Prepared {
    Call call;
    std::vector<CUdeviceptr> addresses;  // By argument.
    size_t input = 0;                    // 0 is the launch's own.
  };

  // Contexts take turns on a GPU, and each change between copying and computing may cost a turn.
  // So each variant has memory of its own: all are copied in, all run, and all are copied out.
  Yield runAll(const Job& job, const std::function<void()>& onLaunched) {
    if (!job.cubin.empty())
      for (CUmodule module : std::exchange(modules_, {})) driver_.cuModuleUnload(module);
    const Layout layout = layOut(job.launch);
    const size_t inputs = 1 + job.furtherInputs.size();
    std::vector<Prepared> all;
    all.reserve(job.variants.size() + job.furtherInputs.size());
    for (const Variant& variant : job.variants)
      all.push_back(prepare(job, layout, variant, all.size()));
    for (size_t input = 1; input < inputs; ++input)
      all.emplace_back(prepare(job, layout, {}, all.size())).input = input;
    uint8_t* const images = pinned_.take(layout.size * (inputs + all.size()));
    const auto imageBefore = [&](size_t input) { return images + input * layout.size; };
    const auto imageAfter = [&](size_t variant) { return imageBefore(inputs + variant); };
    for (size_t input = 0; input < inputs; ++input)
      pack(input == 0 ? job.launch.arguments : job.furtherInputs[input - 1], layout,
           imageBefore(input));

    for (const Prepared& variant : all)
      for (const Region& region : layout.regions)
        Driver::check(driver_.cuMemcpyHtoDAsync(variant.addresses[region.argument],
                                                imageBefore(variant.input) + region.offset,
                                                region.size, nullptr),
                      "copy a buffer to the GPU");
    for (Prepared& variant : all) {
      start(driver_, variant.call, job.launch);
      if (&variant == all.data()) onLaunched();
    }
    for (size_t i = 0; i < all.size(); ++i)
      for (const Region& region : layout.regions)
        Driver::check(
            driver_.cuMemcpyDtoHAsync(imageAfter(i) + region.offset,
                                      all[i].addresses[region.argument], region.size, nullptr),
            "copy a buffer from the GPU");
    Driver::check(driver_.cuStreamSynchronize(nullptr), "run the kernel");

    std::vector<Runs> yield(inputs);
    for (size_t i = 0; i < all.size(); ++i) {
      auto arguments = unpack(job.launch.arguments, layout, imageAfter(i));
      if (!arguments) return std::unexpected(arguments.error());
      addDistinct(yield[all[i].input], std::move(*arguments));
    }
    return yield;
  }

  Prepared prepare(const Job& job, const Layout& layout, const Variant& variant, size_t index) {
    const launch::Launch& launch = job.launch;
    if (modules_.empty() || job.hasGlobalVariables) modules_.push_back(loadModule(driver_, job));
    std::vector<CUdeviceptr> addresses(launch.arguments.size());
    size_t island = index * layout.regions.size();
    for (const Region& region : layout.regions)
      addresses[region.argument] = memory_.place(island++, region.size, variant.guard);

    const std::string name = variant.delaySeed != 0 ? delayedName(launch.entry) : launch.entry;
    Call call{findEntry(driver_, modules_.back(), name, launch),
              parametersFor(driver_, job, addresses)};
    if (variant.delaySeed != 0)
      std::memcpy(call.parameters.emplace_back(sizeof variant.delaySeed).data(), &variant.delaySeed,
                  sizeof variant.delaySeed);
    return {std::move(call), std::move(addresses)};
  }

  Driver driver_;
  int chip_;
  GuardedMemory memory_;
  PinnedMemory pinned_;
  std::vector<CUmodule> modules_;  // Those of the last job.
};

// Loads the driver for `use`, and turns its failures into errors.
template <class T, class Use>
Result<T> withDriver(const Options& options, Use use) {
  const Result<Driver> driver = Driver::load(options.driver);
  if (!driver) return std::unexpected(driver.error());
  try {
    return use(*driver);
  } catch (const DriverFailure& failure) {
    return std::unexpected(Error{driver->describe(failure)});
  }
}

}  // namespace

Result<std::unique_ptr<Device>> openDevice(const Options& options) {
  return withDriver<std::unique_ptr<Device>>(options, [&](const Driver& driver) {
    return std::make_unique<CudaDevice>(driver, chooseDevice(driver, options.device));
  });
}

Result<DriverInfo> describeDriver(const Options& options) {
  return withDriver<DriverInfo>(options, [](const Driver& driver) {
    int version = 0;
    Driver::check(driver.cuDriverGetVersion(&version), "ask for the driver's version");
    DriverInfo info{fmt::format("{}.{}", version / 1000, version % 1000 / 10)};
    for (int index = 0; index < deviceCount(driver); ++index) {
      const CUdevice device = deviceAt(driver, index);
      std::array<char, 256> name{};
      Driver::check(driver.cuDeviceGetName(name.data(), name.size(), device), "name the GPU");
      info.devices.push_back({name.data(), chipOf(driver, device)});
    }
    return info;
  });
}

}  // namespace tilefuzz::executor::gpu
