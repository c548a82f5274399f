#include "executor/gpu/device_process.h"

#include <algorithm>

#include "executor/gpu/device.h"
#include "process/encoding.h"

namespace tilefuzz::executor::gpu {
namespace {

using namespace std::chrono_literals;
using process::after;
using process::Child;
using process::encode;
using process::Ending;

// For all but the kernel itself. The driver starts contexts one at a time, so on a busy host these
// steps can take many seconds, and that must not pass for a hang.
constexpr auto kDriverTimeout = 120s;
// Nearly every kernel takes microseconds. One that takes this long is timed again, alone.
constexpr auto kSuspiciousTime = 2000ms;
// A fault that follows from a race need not come each time.
constexpr int kConfirmations = 3;

using Request = std::variant<Job, Duel>;

// The child's side. It sends its chip. Then for each request it sends an empty message each time
// that it has launched kernels, and the result.
int serve(const Options& options, process::Channel& channel) {
  const Result<std::unique_ptr<Device>> device = openDevice(options);
  channel.send(encode(device ? Result<int>((*device)->chip()) : std::unexpected(device.error())));
  if (!device) return 1;
  while (const std::optional<std::string> message = channel.receive()) {
    const Request request = process::decode<Request>(*message).value();
    const auto onLaunched = [&] { channel.send({}); };
    const auto* job = std::get_if<Job>(&request);
    channel.send(job != nullptr ? encode((*device)->run(*job, onLaunched))
                                : encode((*device)->time(std::get<Duel>(request), onLaunched)));
  }
  return 0;
}

Error lost(const Ending& ending) {
  return {fmt::format("the process that holds the GPU {}{}{}", ending.describe(),
                      ending.log.empty() ? "" : ":\n", ending.log)};
}

template <class T>
Result<T> receiveResult(Child& child) {
  const auto message = child.receive(after(kDriverTimeout));
  if (!message) return std::unexpected(lost(message.error()));
  return process::decode<Result<T>>(*message).value();
}

std::unexpected<Judgement> driverError(const Error& error) {
  return std::unexpected(Judgement{Verdict::Unsupported, "driver-error", error.message});
}

template <class T>
Judged<T> exchange(Child& child, const Request& request, std::chrono::milliseconds timeout) {
  auto message = child.ask(encode(request), after(kDriverTimeout));
  while (message && message->empty()) {
    message = child.receive(after(timeout));
    if (!message && message.error().cause == Ending::Cause::Timeout)
      return std::unexpected(
          Judgement{Verdict::Hang, "timeout",
                    fmt::format("the kernel still runs on the GPU after {} ms", timeout.count())});
  }
  if (!message) return driverError(lost(message.error()));
  return process::decode<Judged<T>>(*message).value();
}

std::string describe(const Variant& variant) {
  return fmt::format("on the GPU, with an unmapped page {} each buffer{}",
                     variant.guard == Guard::After ? "after" : "before",
                     variant.delaySeed != 0 ? ", poisoned shared memory and random delays" : "");
}

}  // namespace

Result<DeviceProcess> DeviceProcess::start(const Options& options) {
  DeviceProcess device(options);
  if (auto started = device.startChild(); !started) return std::unexpected(started.error());
  return device;
}

Result<void> DeviceProcess::startChild() {
  Result<Child> child = Child::fork([&](auto& channel) { return serve(options_, channel); });
  if (!child) return std::unexpected(child.error());
  const Result<int> chip = receiveResult<int>(*child);
  if (!chip) return std::unexpected(chip.error());
  chip_ = *chip;
  child_ = std::move(*child);
  return {};
}

Judged<Runs> DeviceProcess::run(const Job& job) {
  if (fresh_) return runEachAlone(job);
  Judged<Runs> together =
      submit(job, std::min<std::chrono::milliseconds>(options_.timeout, kSuspiciousTime));
  if (together) return together;

  const Judgement& first = together.error();
  for (int attempt = 0; attempt < kConfirmations; ++attempt) {
    Judged<Runs> alone = runEachAlone(job);
    // A wait that was merely long, or a driver's failure, says nothing against the kernel.
    if (!alone || first.verdict != Verdict::IllegalAccess) return alone;
  }
  return std::unexpected(Judgement{Verdict::Unsupported, "unconfirmed-fault",
                                   first.summary + ", but not again in a fresh context"});
}

Judged<Laps> DeviceProcess::time(const Duel& duel) {
  if (!child_)
    if (auto started = startChild(); !started) return driverError(started.error());
  Judged<Laps> laps = exchange<Laps>(*child_, duel, options_.timeout);
  fresh_ = !laps;
  if (!laps) child_.reset();
  return laps;
}

// This is slower, but it tells which variant fails.
Judged<Runs> DeviceProcess::runEachAlone(const Job& job) {
  Runs runs;
  Job single = job;
  for (const Variant& variant : job.variants) {
    single.variants = {variant};
    Judged<Runs> result = submit(single, options_.timeout);
    if (!result) {
      result.error().evidence.emplace_back("run", describe(variant));
      return result;
    }
    addDistinct(runs, std::move(result->front()));
  }
  return runs;
}

Judged<Runs> DeviceProcess::submit(const Job& job, std::chrono::milliseconds timeout) {
  if (!child_)
    if (auto started = startChild(); !started) return driverError(started.error());
  Judged<Runs> result = exchange<Runs>(*child_, job, timeout);
  fresh_ = !result;
  if (!result) child_.reset();
  return result;
}

Result<DriverInfo> probeDriver(const Options& options) {
  Result<Child> child = Child::fork(
      [&](auto& channel) { return channel.send(encode(describeDriver(options))) ? 0 : 1; });
  if (!child) return std::unexpected(child.error());
  return receiveResult<DriverInfo>(*child);
}

}  // namespace tilefuzz::executor::gpu
