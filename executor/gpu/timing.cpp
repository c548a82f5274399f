#include "executor/gpu/timing.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <span>

#include "executor/gpu/call.h"

namespace tilefuzz::executor::gpu {
namespace {

// Buffers are aligned as cudaMalloc aligns them. Nothing guards them, since a side that reads a
// little too far is still worth timing.
constexpr size_t kAlignment = 256;
constexpr size_t kMargin = size_t{64} << 10;

// The clock of events is too coarse for one launch of a short kernel.
constexpr double kMicrosecondsInLap = 200;
constexpr size_t kMostLaunchesInLap = 16;
constexpr size_t kMostBytesInLap = size_t{64} << 20;

// Where each argument lies in one copy of a launch's buffers, and last the size of that copy.
std::vector<size_t> offsetsOf(const launch::Launch& launch) {
  std::vector<size_t> offsets = {0};
  for (const launch::Argument& argument : launch.arguments) {
    const auto* buffer = std::get_if<launch::Buffer>(&argument);
    const size_t bytes = buffer != nullptr ? buffer->bytes.size() : 0;
    offsets.push_back(offsets.back() + (bytes + kAlignment - 1) / kAlignment * kAlignment);
  }
  return offsets;
}

struct Runner {
  const Job& job;
  std::vector<size_t> offsets = offsetsOf(job.launch);
  uint8_t* inputs = nullptr;  // Pinned.
  CUmodule module = nullptr;
  CUfunction function = nullptr;
};

class Track {
 public:
  Track(const Driver& driver, GuardedMemory& memory, PinnedMemory& pinned, const Duel& duel,
        const std::function<void()>& onLaunched)
      : driver_(driver),
        onLaunched_(onLaunched),
        runners_{{{duel.sides[0]}, {duel.sides[1]}}},
        stride_(std::max({runners_[0].offsets.back(), runners_[1].offsets.back(), kAlignment})),
        mostLaunches_(std::clamp<size_t>(kMostBytesInLap / stride_, 1, kMostLaunchesInLap)),
        copies_(memory.place(0, (mostLaunches_ + 1) * stride_ + 2 * kMargin, Guard::Before) +
                kMargin) {
    uint8_t* next = pinned.take(2 * stride_ + sizeof *gate_);
    for (Runner& runner : runners_) {
      runner.inputs = next;
      next += stride_;
      const std::vector<launch::Argument>& arguments = runner.job.launch.arguments;
      for (size_t i = 0; i < arguments.size(); ++i)
        if (const auto* buffer = std::get_if<launch::Buffer>(&arguments[i]))
          std::ranges::copy(buffer->bytes, runner.inputs + runner.offsets[i]);
    }
    gate_ = new (next) std::atomic<uint32_t>(0);
    for (CUevent& event : events_)
      Driver::check(driver_.cuEventCreate(&event, CU_EVENT_DEFAULT), "create an event");
  }

  // After a failure the process ends, and so frees all.
  Laps run(int rounds) {
    load(0);
    const double longest = std::max(lap(runners_[0], 1), lap(runners_[1], 1));
    const auto launches = static_cast<size_t>(
        std::clamp(kMicrosecondsInLap / longest, 1.0, static_cast<double>(mostLaunches_)));
    Laps laps(rounds);
    for (int round = 0; round < rounds; ++round) {
      // The place of the code and the order of the runs may each favour a side, so both alternate.
      unload();
      load(round / 2 % 2);
      for (const int side : {round % 2, 1 - round % 2})
        (side == 0 ? laps[round].first : laps[round].second) = lap(runners_[side], launches);
    }
    unload();
    for (CUevent event : events_) driver_.cuEventDestroy(event);
    return laps;
  }

 private:
  void load(int first) {
    for (Runner* runner : {&runners_[first], &runners_[1 - first]}) {
      const launch::Launch& launch = runner->job.launch;
      runner->module = loadModule(driver_, runner->job);
      runner->function = findEntry(driver_, runner->module, launch.entry, launch);
    }
  }

  void unload() {
    for (const Runner& runner : runners_) driver_.cuModuleUnload(runner.module);
  }

  // The microseconds for one launch. Each has fresh inputs of its own, and the first only warms up.
  double lap(const Runner& runner, size_t launches) {
    std::vector<Call> calls;
    for (size_t copy = 0; copy <= launches; ++copy) {
      const CUdeviceptr origin = copies_ + copy * stride_;
      Driver::check(driver_.cuMemcpyHtoDAsync(origin, runner.inputs, stride_, nullptr),
                    "copy the inputs to the GPU");
      std::vector<CUdeviceptr> addresses(runner.offsets.begin(), runner.offsets.end());
      for (CUdeviceptr& address : addresses) address += origin;
      calls.push_back({runner.function, parametersFor(driver_, runner.job, addresses)});
    }
    start(driver_, calls.front(), runner.job.launch);
    onLaunched_();

    // The GPU waits at a gate until all is queued, or it would time how fast we can launch.
    const uint32_t open = *gate_ + 1;
    Driver::check(driver_.cuStreamWaitValue32(nullptr, std::bit_cast<CUdeviceptr>(gate_), open,
                                              CU_STREAM_WAIT_VALUE_GEQ),
                  "hold the GPU back");
    Driver::check(driver_.cuEventRecord(events_[0], nullptr), "start the clock");
    for (Call& call : std::span(calls).subspan(1)) start(driver_, call, runner.job.launch);
    Driver::check(driver_.cuEventRecord(events_[1], nullptr), "stop the clock");
    *gate_ = open;
    Driver::check(driver_.cuStreamSynchronize(nullptr), "run the kernel");
    float milliseconds = 0;
    Driver::check(driver_.cuEventElapsedTime(&milliseconds, events_[0], events_[1]),
                  "read the clock");
    return 1000.0 * milliseconds / static_cast<double>(launches);
  }

  const Driver& driver_;
  const std::function<void()>& onLaunched_;
  std::array<Runner, 2> runners_;
  size_t stride_;
  size_t mostLaunches_;
  CUdeviceptr copies_;  // Both sides work in the same memory.
  std::atomic<uint32_t>* gate_ = nullptr;
  std::array<CUevent, 2> events_{};
};

}  // namespace

Laps timeByTurns(const Driver& driver, GuardedMemory& memory, PinnedMemory& pinned,
                 const Duel& duel, const std::function<void()>& onLaunched) {
  return Track(driver, memory, pinned, duel, onLaunched).run(duel.rounds);
}

}  // namespace tilefuzz::executor::gpu
