// The worker processes of a campaign. One that dies is replaced, and only its task is affected.
// A worker that cannot be set up throws `Abort`.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "campaign/task.h"
#include "process/child.h"

namespace tilefuzz::campaign {

class Pool {
 public:
  // Runs in each new worker, which is told its number.
  using JudgeMaker = std::function<Result<triage::Judge>(int worker)>;

  struct Job {
    Task task;
    std::function<void(Answer)> onAnswer;
    int rank = 0;
  };

  Pool(int size, JudgeMaker makeJudge) : workers_(size), makeJudge_(std::move(makeJudge)) {}

  [[nodiscard]] int busy() const;
  [[nodiscard]] int countAt(int rank) const;
  [[nodiscard]] bool hasRoom() const { return busy() < std::ssize(workers_); }

  // There must be room.
  void start(Job job);
  // Waits until some jobs have ended, the deadline passes or a signal arrives. The answer to a job
  // that killed its worker is `unsupported`, with the kind "internal-error".
  void collect(process::Deadline deadline);
  // Those jobs get no answer.
  void cancelBelow(int rank);

 private:
  struct Worker {
    std::optional<process::Child> child;
    std::optional<Job> job;
    process::Deadline deadline;
    bool retried = false;
  };

  void send(Worker& worker);
  void receive(Worker& worker);

  std::vector<Worker> workers_;
  JudgeMaker makeJudge_;
};

}  // namespace tilefuzz::campaign
