#include "executor/gpu/gpu.h"

#include "executor/gpu/assembler.h"
#include "executor/gpu/batch_assembler.h"
#include "executor/gpu/device_process.h"
#include "executor/gpu/toolkit.h"

namespace tilefuzz::executor::gpu {
namespace {

class GpuExecutor final : public BatchExecutor {
 public:
  GpuExecutor(DeviceProcess device, std::string ptxas, int delayedRuns)
      : device_(std::move(device)),
        assembler_{std::move(ptxas), device_.chip()},
        delayedRuns_(delayedRuns) {}

  [[nodiscard]] std::string_view name() const override { return "gpu"; }
  [[nodiscard]] int chip() const override { return device_.chip(); }

  [[nodiscard]] Judged<Runs> run(const Source& code, const launch::Launch& launch) override {
    return runWith(assembler_, code, launch);
  }

  [[nodiscard]] Judged<Runs> runAtLevel(const Source& code, const launch::Launch& launch,
                                        int level) override {
    return runWith({assembler_.ptxas, assembler_.chip, level}, code, launch);
  }

  void submit(std::span<const Order> orders) override {
    device_.post(assembleBatch(assembler_, orders, delayedRuns_), orders.size());
  }
  [[nodiscard]] std::optional<std::vector<Yield>> collect(bool wait) override {
    return device_.collect(wait);
  }
  [[nodiscard]] std::optional<Error> failureToStart() const override {
    return device_.failureToStart();
  }

 private:
  Judged<Runs> runWith(const Assembler& assembler, const Source& code,
                       const launch::Launch& launch) {
    const Judged<Job> job = assembler.prepare(code, launch, delayedRuns_);
    if (!job) return std::unexpected(job.error());
    return device_.run(*job);
  }

  DeviceProcess device_;
  Assembler assembler_;
  int delayedRuns_;
};

}  // namespace

Result<std::unique_ptr<Executor>> makeGpu(const Options& options) {
  Result<DeviceProcess> device = DeviceProcess::start(options);
  if (!device) return std::unexpected(device.error());
  Result<std::string> ptxas = findTool(options.ptxas);
  if (!ptxas) return std::unexpected(ptxas.error());
  return std::make_unique<GpuExecutor>(std::move(*device), std::move(*ptxas), options.delayedRuns);
}

Probe probe(const Options& options) {
  return {probeDriver(options), describeTool(options.ptxas), describeTool(options.sanitizer)};
}

}  // namespace tilefuzz::executor::gpu
