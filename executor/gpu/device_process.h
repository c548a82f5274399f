// Runs jobs on a GPU that a child process holds, and replaces the child when a job spoils it.
//
// A failure is reported only as it appears in a fresh context, so it cannot be the doing of an
// earlier job.
#pragma once

#include <deque>
#include <optional>

#include "executor/gpu/gpu.h"
#include "executor/gpu/job.h"
#include "process/child.h"

namespace tilefuzz::executor::gpu {

class DeviceProcess {
 public:
  [[nodiscard]] static Result<DeviceProcess> start(const Options& options);

  [[nodiscard]] int chip() const { return chip_; }

  // Gives the distinct results of the variants.
  [[nodiscard]] Judged<Runs> run(const Job& job);
  // A failure is not confirmed, since it only means that there is no time to give.
  [[nodiscard]] Judged<Laps> time(const Duel& duel);

  // As in `BatchExecutor`, for a batch made of so many orders.
  void post(Batch batch, size_t orders);
  [[nodiscard]] std::optional<std::vector<Yield>> collect(bool wait);
  [[nodiscard]] const std::optional<Error>& failureToStart() const { return failureToStart_; }

 private:
  struct Flight {
    Batch left;  // The jobs that have not ended.
    std::vector<Yield> yields;
    bool sent = false;
    int begun = 0;  // Of those jobs.
    process::Deadline deadline;

    [[nodiscard]] bool ended() const { return left.items.empty(); }
  };

  explicit DeviceProcess(Options options) : options_(std::move(options)) {}

  Result<void> forkChild();
  // Makes sure of a child that has its context.
  Result<void> awaitChild();
  [[nodiscard]] bool childHasSpoken() const;
  void dropChild();

  // Takes the oldest batch that has not ended one step on, and says whether it could.
  bool advance(bool wait);
  void hear(Flight& flight);
  // Makes the child free for another request.
  Result<void> clearQueue();

  Judged<Runs> submit(const Job& job, std::chrono::milliseconds timeout);
  Judged<Runs> runEachAlone(const Job& job);

  Options options_;
  int chip_ = options_.chip;
  std::optional<process::Child> child_;
  bool greeted_ = false;  // By this child.
  bool everGreeted_ = false;
  std::optional<Error> failureToStart_;
  std::deque<Flight> flights_;
  bool fresh_ = true;  // No context that we hold has run a job.
};

// Asks the driver in a child, since a process that has loaded it can no longer fork safely.
[[nodiscard]] Result<DriverInfo> probeDriver(const Options& options);

}  // namespace tilefuzz::executor::gpu
