#include "targets/worker.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <fstream>
#include <utility>

namespace tilefuzz::targets {
namespace {

using llvm::StringRef;
using process::Ending;

// Compilers leak, and a new process costs less than one compilation.
constexpr int kRequestsPerChild = 1000;

// Last words that tell one crash from another: the text from `start` up to `stop`. What follows
// that may quote the program.
struct LastWords {
  StringRef start;
  StringRef stop;
};
constexpr LastWords kLastWords[] = {{"Assertion `", "' failed"},
                                    {"LLVM ERROR: ", ":"},
                                    {"UNREACHABLE executed at ", "!"},
                                    {"throwing an instance of '", "'"}};

Judgement judgeEnding(const Ending& ending) {
  Judgement judgement{Verdict::CompilerCrash, ending.describe(),
                      "the compiler " + ending.describe()};
  if (wasKilled(ending)) return {Verdict::Unsupported, "compiler-killed", judgement.summary};
  for (const StringRef line : llvm::split(ending.log, '\n')) {
    for (const auto& [start, stop] : kLastWords) {
      if (!line.contains(start)) continue;
      judgement.kind = line.split(start).second.split(stop).first;
      judgement.evidence.emplace_back("said", line);
      return judgement;
    }
  }
  if (const StringRef log = StringRef(ending.log).trim(); !log.empty())
    judgement.evidence.emplace_back("said", log.substr(log.rfind('\n') + 1));
  return judgement;
}

// How long a process and those below it have waited for a core. It is 0 where the kernel keeps no
// count.
std::chrono::nanoseconds queuedTime(int process) {
  const std::string folder = fmt::format("/proc/{0}/task/{0}/", process);
  int64_t running = 0;
  int64_t queued = 0;
  std::ifstream(folder + "schedstat") >> running >> queued;
  std::chrono::nanoseconds total(queued);
  std::ifstream children(folder + "children");
  for (int child = 0; children >> child;) total += queuedTime(child);
  return total;
}

// The time that the child waits for a core does not count, so a crowded machine shows no hang.
std::expected<std::string, Ending> askWithin(process::Child& child, std::string_view request,
                                             process::Clock::duration limit) {
  const process::Deadline unhindered = process::after(limit) - queuedTime(child.id());
  process::Deadline deadline = unhindered + queuedTime(child.id());
  if (auto sent = child.send(request, deadline); !sent) return std::unexpected(sent.error());
  for (bool ready = false; !ready && process::Clock::now() <= deadline;) {
    ready = !process::Child::waitForAny(std::array{&std::as_const(child)}, deadline).empty();
    deadline = std::max(deadline, unhindered + queuedTime(child.id()));
  }
  std::expected<std::string, Ending> answer = child.receive(deadline);
  // Or the verdict on a late answer would depend on when we next looked.
  if (process::Clock::now() > deadline) return std::unexpected(Ending{Ending::Cause::Timeout});
  return answer;
}

}  // namespace

bool wasKilled(const Ending& ending) {
  // A scheduler sends SIGTERM to every process of a job.
  // Under a limit on its address space, a process that is short of memory ends itself.
  return (ending.cause == Ending::Cause::Signal &&
          (ending.code == SIGKILL || ending.code == SIGTERM)) ||
         ending.log.contains("LLVM ERROR: out of memory") ||
         ending.log.contains("instance of 'std::bad_alloc'");
}

Worker::Worker(Service service)
    : starter_([service = std::move(service)] {
        return process::Child::fork([&](process::Channel& channel) {
          while (const std::optional<std::string> request = channel.receive())
            channel.send(service(*request));
          return 0;
        });
      }) {}

Judged<std::string> Worker::ask(std::string_view request, process::Clock::duration limit) {
  for (bool retried = false;; retried = true) {
    if (const Result<void> started = start(); !started)
      return std::unexpected(
          Judgement{Verdict::Unsupported, "no-process", started.error().message});
    std::expected<std::string, Ending> answer = askWithin(*child_, request, limit);
    if (answer) return std::move(*answer);
    stop();
    // A busy machine can cause either of these, so they count only when they happen twice.
    const bool doubtful =
        wasKilled(answer.error()) || answer.error().cause == Ending::Cause::Timeout;
    if (retried || !doubtful) return std::unexpected(judgeEnding(answer.error()));
  }
}

Result<void> Worker::start() {
  if (child_ && ++requests_ < kRequestsPerChild) return {};
  stop();
  Result<process::Child> child = starter_();
  if (!child) return std::unexpected(child.error());
  child_ = std::move(*child);
  requests_ = 0;
  return {};
}

}  // namespace tilefuzz::targets
