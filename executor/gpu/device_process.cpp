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

using Request = std::variant<Job, Duel, Batch>;

// The yields of the jobs up to one that fails, and so may have spoiled the context.
std::vector<Yield> runBatch(Device& device, Batch& batch, const std::function<void()>& onBegun) {
  std::vector<Yield> yields;
  for (Batch::Item& item : batch.items) {
    onBegun();
    // Only the first job of a module gets it.
    item.job.cubin = std::exchange(batch.cubins[item.cubin], {});
    if (!yields.emplace_back(device.run(item.job, [] {}))) break;
  }
  return yields;
}

// The child's side. It sends its chip. Then for each request it sends an empty message each time
// that it has launched kernels or begins a job of a batch, and the result.
int serve(const Options& options, process::Channel& channel) {
  const Result<std::unique_ptr<Device>> device = openDevice(options);
  channel.send(encode(device ? Result<int>((*device)->chip()) : std::unexpected(device.error())));
  if (!device) return 1;
  while (const std::optional<std::string> message = channel.receive()) {
    Request request = process::decode<Request>(*message).value();
    const auto onLaunched = [&] { channel.send({}); };
    if (const auto* job = std::get_if<Job>(&request))
      channel.send(encode((*device)->run(*job, onLaunched)));
    else if (const auto* duel = std::get_if<Duel>(&request))
      channel.send(encode((*device)->time(*duel, onLaunched)));
    else
      channel.send(encode(runBatch(**device, std::get<Batch>(request), onLaunched)));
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
  if (auto started = options.chip != 0 ? device.forkChild() : device.awaitChild(); !started)
    return std::unexpected(started.error());
  return device;
}

Result<void> DeviceProcess::forkChild() {
  Result<Child> child = Child::fork([&](auto& channel) { return serve(options_, channel); });
  if (!child) return std::unexpected(child.error());
  child_ = std::move(*child);
  return {};
}

Result<void> DeviceProcess::awaitChild() {
  if (greeted_) return {};
  if (!child_)
    if (auto forked = forkChild(); !forked) return forked;
  const Result<int> chip = receiveResult<int>(*child_);
  if (!chip) {
    dropChild();
    if (!everGreeted_) failureToStart_ = chip.error();
    return std::unexpected(chip.error());
  }
  chip_ = *chip;
  greeted_ = everGreeted_ = true;
  return {};
}

bool DeviceProcess::childHasSpoken() const {
  const Child* const child = &*child_;
  return !Child::waitForAny({&child, 1}, process::Clock::now()).empty();
}

void DeviceProcess::dropChild() {
  child_.reset();
  greeted_ = false;
  fresh_ = true;
}

Judged<Runs> DeviceProcess::run(const Job& job) {
  if (auto cleared = clearQueue(); !cleared) return driverError(cleared.error());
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
  if (auto cleared = clearQueue(); !cleared) return driverError(cleared.error());
  Judged<Laps> laps = exchange<Laps>(*child_, duel, options_.timeout);
  fresh_ = false;
  if (!laps) dropChild();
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
  if (auto ready = awaitChild(); !ready) return driverError(ready.error());
  Yield yield = exchange<std::vector<Runs>>(*child_, job, timeout);
  fresh_ = false;
  if (yield) return std::move(yield->front());
  dropChild();
  return std::unexpected(yield.error());
}

void DeviceProcess::post(Batch batch, size_t orders) {
  flights_.push_back({std::move(batch), std::vector<Yield>(orders)});
  while (advance(/*wait=*/false)) {
  }
}

std::optional<std::vector<Yield>> DeviceProcess::collect(bool wait) {
  while (!flights_.empty() && !flights_.front().ended())
    if (!advance(wait)) return std::nullopt;
  if (flights_.empty()) return std::nullopt;
  std::vector<Yield> yields = std::move(flights_.front().yields);
  flights_.pop_front();
  return yields;
}

bool DeviceProcess::advance(bool wait) {
  const auto flight = std::ranges::find_if_not(flights_, &Flight::ended);
  if (flight == flights_.end()) return false;
  if (flight->sent) {
    if (!wait && !childHasSpoken() && process::Clock::now() < flight->deadline) return false;
    hear(*flight);
    return true;
  }
  if (!wait && (child_ || forkChild()) && !greeted_ && !childHasSpoken()) return false;
  if (!awaitChild()) {
    flight->left = {};
    return true;
  }
  flight->sent = true;
  flight->begun = 0;
  flight->deadline = after(kDriverTimeout);
  fresh_ = false;
  // If the child has died, `hear` will learn of it.
  std::ignore = child_->send(encode(Request(flight->left)), flight->deadline);
  return true;
}

// The job that fails, hangs or kills the child is dropped, and the others go to a fresh context.
void DeviceProcess::hear(Flight& flight) {
  // The deadline is for the job, and a message may have waited long for us.
  const auto message = child_->receive(childHasSpoken() ? after(kDriverTimeout) : flight.deadline);
  if (message && message->empty()) {
    ++flight.begun;
    flight.deadline = after(std::min<std::chrono::milliseconds>(options_.timeout, kSuspiciousTime));
    return;
  }
  flight.sent = false;
  std::vector<Batch::Item>& items = flight.left.items;
  if (!message) {
    items.erase(items.begin() + std::max(flight.begun - 1, 0));
    return dropChild();
  }
  std::vector<Yield> yields = process::decode<std::vector<Yield>>(*message).value();
  if (!yields.back()) dropChild();
  for (size_t i = 0; i < yields.size(); ++i) flight.yields[items[i].order] = std::move(yields[i]);
  items.erase(items.begin(), items.begin() + std::ssize(yields));
}

Result<void> DeviceProcess::clearQueue() {
  while (advance(/*wait=*/true)) {
  }
  return awaitChild();
}

Result<DriverInfo> probeDriver(const Options& options) {
  Result<Child> child = Child::fork(
      [&](auto& channel) { return channel.send(encode(describeDriver(options))) ? 0 : 1; });
  if (!child) return std::unexpected(child.error());
  return receiveResult<DriverInfo>(*child);
}

}  // namespace tilefuzz::executor::gpu
