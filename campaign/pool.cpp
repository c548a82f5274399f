#include "campaign/pool.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <cassert>

#include "campaign/abort.h"
#include "process/encoding.h"
#include "targets/worker.h"

namespace tilefuzz::campaign {
namespace {

using namespace std::chrono_literals;

// Each stage has a limit of its own, far below this. So only a bug of ours reaches it.
constexpr auto kJobLimit = 60min;

int serve(process::Channel& channel, Result<triage::Judge> judge) {
  while (const std::optional<std::string> request = channel.receive()) {
    const Task task = process::decode<Task>(*request).value();
    channel.send(process::encode(judge ? Result<Answer>(perform(task, *judge))
                                       : std::unexpected(judge.error())));
  }
  return 0;
}

Answer internalError(const process::Ending& ending) {
  Judgement judgement{Verdict::Unsupported, "internal-error",
                      "a worker of tilefuzz " + ending.describe()};
  if (!ending.log.empty())
    judgement.evidence.emplace_back("said", llvm::StringRef(ending.log).trim());
  return {judgement};
}

}  // namespace

int Pool::busy() const {
  return std::ranges::count_if(workers_, [](const Worker& one) { return one.job.has_value(); });
}

int Pool::countAt(int rank) const {
  return std::ranges::count_if(workers_,
                               [&](const Worker& one) { return one.job && one.job->rank == rank; });
}

void Pool::start(Job job) {
  const auto idle = std::ranges::find_if(workers_, [](const Worker& one) { return !one.job; });
  assert(idle != workers_.end());
  idle->job = std::move(job);
  idle->retried = false;
  send(*idle);
}

void Pool::collect(process::Deadline deadline) {
  std::vector<Worker*> working;
  std::vector<const process::Child*> children;
  for (Worker& worker : workers_) {
    if (worker.job && process::Clock::now() > worker.deadline) return receive(worker);
    if (!worker.job) continue;
    working.push_back(&worker);
    children.push_back(&*worker.child);
  }
  for (const size_t ready : process::Child::waitForAny(children, deadline))
    receive(*working[ready]);
}

void Pool::cancelBelow(int rank) {
  for (Worker& worker : workers_)
    if (worker.job && worker.job->rank < rank) worker = {};
}

void Pool::send(Worker& worker) {
  const int number = &worker - workers_.data();
  if (!worker.child)
    worker.child = orAbort(process::Child::fork(
        [&](process::Channel& channel) { return serve(channel, makeJudge_(number)); }));
  worker.deadline = process::after(kJobLimit);
  // If the worker has died, `receive` will hear of it.
  std::ignore = worker.child->send(process::encode(worker.job->task), worker.deadline);
}

void Pool::receive(Worker& worker) {
  const std::expected<std::string, process::Ending> message =
      worker.child->receive(worker.deadline);
  if (!message) {
    worker.child.reset();
    if (targets::wasKilled(message.error()) && !std::exchange(worker.retried, true))
      return send(worker);
  }
  const Job job = *std::exchange(worker.job, std::nullopt);
  job.onAnswer(message ? orAbort(process::decode<Result<Answer>>(*message).value())
                       : internalError(message.error()));
}

}  // namespace tilefuzz::campaign
