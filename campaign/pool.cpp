#include "campaign/pool.h"

#include <llvm/ADT/StringRef.h>
#include <unistd.h>

#include <algorithm>
#include <cassert>
#include <fstream>

#include "campaign/abort.h"
#include "campaign/desk.h"
#include "process/encoding.h"
#include "targets/worker.h"

namespace tilefuzz::campaign {
namespace {

using namespace std::chrono_literals;

// Each stage has a limit of its own, far below this. So only a bug of ours reaches it.
constexpr auto kJobLimit = 60min;

// Z3 keeps more memory with each hard query. A worker's compiler starts as a copy of it, so this
// counts twice.
constexpr int64_t kMostGrowthBytes = 64 << 20;

// What is resident and not backed by a file.
int64_t ownBytes() {
  int64_t size = 0;
  int64_t resident = 0;
  int64_t ofFiles = 0;
  std::ifstream("/proc/self/statm") >> size >> resident >> ofFiles;
  return (resident - ofFiles) * getpagesize();
}

struct Reply {
  Result<std::vector<Answer>> answers;
  bool retires = false;  // It has answered all its jobs, and is to be replaced.
};

int serve(process::Channel& channel, Result<triage::Judge> judge,
          const triage::Batching& batching) {
  std::optional<Desk> desk;
  if (judge) desk.emplace(*judge, batching);
  const int64_t mostBytes = ownBytes() + kMostGrowthBytes;
  while (const std::optional<std::string> message = channel.receive()) {
    auto request = process::decode<Desk::Request>(*message).value();
    const bool retires = ownBytes() > mostBytes;
    request.clear |= retires;
    channel.send(process::encode(
        Reply{desk ? desk->handle(request) : std::unexpected(judge.error()), retires}));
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

void Pool::Worker::stop() {
  child.reset();
  sent = 0;
  asked = false;
}

int Pool::busy() const {
  return std::ranges::count_if(workers_, [](const Worker& one) { return !one.entries.empty(); });
}

int Pool::countAt(int rank) const {
  int count = 0;
  for (const Worker& worker : workers_)
    for (const Entry& entry : worker.entries) count += entry.job.rank == rank;
  return count;
}

bool Pool::hasRoom() const { return !std::ranges::all_of(workers_, &Worker::asked); }

bool Pool::holdsBatch() const {
  return std::ranges::any_of(workers_, [](const Worker& one) { return one.sent > 1; });
}

void Pool::start(Job job, double toCome) {
  const auto idle = std::ranges::find(workers_, false, &Worker::asked);
  assert(idle != workers_.end());
  const bool alone = !std::holds_alternative<Search>(job.task);
  idle->entries.push_back({std::move(job), alone, (idle->sent + 1) * workers_.size() > toCome});
  send(*idle);
}

void Pool::collect(process::Deadline deadline) {
  std::vector<Worker*> working;
  std::vector<const process::Child*> children;
  for (Worker& worker : workers_) {
    if (worker.entries.empty()) continue;
    if (!worker.asked) send(worker);
    if (process::Clock::now() > worker.deadline) return receive(worker);
    working.push_back(&worker);
    children.push_back(&*worker.child);
  }
  for (const size_t ready : process::Child::waitForAny(children, deadline))
    receive(*working[ready]);
}

void Pool::cancelBelow(int rank) {
  for (Worker& worker : workers_) {
    if (std::erase_if(worker.entries, [&](const Entry& one) { return one.job.rank < rank; }) == 0)
      continue;
    worker.stop();
    if (!worker.entries.empty()) send(worker);
  }
}

void Pool::send(Worker& worker) {
  const int number = &worker - workers_.data();
  if (!worker.child)
    worker.child = orAbort(process::Child::fork(
        [&](process::Channel& channel) { return serve(channel, makeJudge_(number), batching_); }));
  Desk::Request request{.clear = true};
  if (worker.sent < worker.entries.size())
    if (const Entry& next = worker.entries[worker.sent]; worker.sent == 0 || !next.alone) {
      request = {next.job.task, next.alone || next.endsBatch};
      ++worker.sent;
    }
  worker.asked = true;
  worker.deadline = process::after(kJobLimit);
  // If the worker has died, `receive` will hear of it.
  std::ignore = worker.child->send(process::encode(request), worker.deadline);
}

void Pool::receive(Worker& worker) {
  const std::expected<std::string, process::Ending> message =
      worker.child->receive(worker.deadline);
  worker.asked = false;
  std::vector<Answer> answers;
  if (message) {
    Reply reply = process::decode<Reply>(*message).value();
    answers = orAbort(std::move(reply.answers));
    worker.sent -= answers.size();
    if (reply.retires) worker.stop();
  } else {
    // Of several jobs any may be the cause, so each is tried again alone.
    Entry& first = worker.entries.front();
    if (worker.sent == 1 &&
        (!targets::wasKilled(message.error()) || std::exchange(first.retried, true)))
      answers.push_back(internalError(message.error()));
    for (Entry& entry : worker.entries) entry.alone = true;
    worker.stop();
  }
  for (Answer& answer : answers) {
    const Job job = std::move(worker.entries.front().job);
    worker.entries.pop_front();
    job.onAnswer(std::move(answer));
  }
  if (!worker.asked && worker.sent < worker.entries.size()) send(worker);
}

}  // namespace tilefuzz::campaign
