// The worker processes of a campaign. One that dies is replaced, and only the task that killed it
// is affected. A worker that cannot be set up throws `Abort`.
//
// A worker that batches its searches has room for the next before it has answered the last.
#pragma once

#include <cmath>
#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "campaign/task.h"
#include "process/child.h"
#include "triage/batching.h"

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

  Pool(int size, JudgeMaker makeJudge, triage::Batching batching = {})
      : workers_(size), makeJudge_(std::move(makeJudge)), batching_(batching) {}

  // The workers that owe an answer.
  [[nodiscard]] int busy() const;
  [[nodiscard]] int countAt(int rank) const;
  [[nodiscard]] bool hasRoom() const;
  // Whether a worker has several jobs.
  [[nodiscard]] bool holdsBatch() const;

  // There must be room. `toCome` is about how many jobs will follow: batches shrink with it, so
  // that the workers end together.
  void start(Job job, double toCome = HUGE_VAL);
  // Waits until some workers have replied, the deadline passes or a signal arrives. Those that were
  // left with room first finish their batches. The answer to a job that killed its worker is
  // `unsupported`, with the kind "internal-error".
  void collect(process::Deadline deadline);
  // Those jobs get no answer.
  void cancelBelow(int rank);

 private:
  struct Entry {
    Job job;
    bool alone = false;  // The worker has no other job while it has this one.
    bool endsBatch = false;
    bool retried = false;
  };

  struct Worker {
    std::optional<process::Child> child;
    std::deque<Entry> entries;
    size_t sent = 0;     // Of those, from the first on.
    bool asked = false;  // A reply is due.
    process::Deadline deadline;

    void stop();
  };

  // Sends the next job if there is one that can go, and else asks for all answers.
  void send(Worker& worker);
  void receive(Worker& worker);

  std::vector<Worker> workers_;
  JudgeMaker makeJudge_;
  triage::Batching batching_;
};

}  // namespace tilefuzz::campaign
