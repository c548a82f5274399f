#include "process/child.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cassert>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

namespace tilefuzz::process {
namespace {

using namespace std::chrono_literals;

constexpr int64_t kLogTailBytes = 16 << 10;
constexpr int64_t kLogLimitBytes = 16 << 20;

// What become a child's descriptors 0 to 3. A negative one stands for /dev/null.
using Descriptors = std::array<int, kChildChannel + 1>;

// Cuts a new child loose. It makes only system calls, so it is safe after `vfork`.
void isolate(pid_t parent, Descriptors descriptors) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  for (int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) std::signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  // Crashes are routine here, and their core files would fill the disk.
  const rlimit noCore{};
  setrlimit(RLIMIT_CORE, &noCore);

  // They move out of the way first, since one may sit where another must go.
  const int count = descriptors.size();
  for (int& number : descriptors)
    number = fcntl(number < 0 ? open("/dev/null", O_RDONLY) : number, F_DUPFD, count);
  for (int number = 0; number < count; ++number) dup2(descriptors[number], number);
  closefrom(count);
}

// An exception must not unwind into the copy of the parent's frames.
[[noreturn]] void runForked(const std::function<int(Channel&)>& main) noexcept {
  Channel channel{Descriptor(kChildChannel)};
  const int status = main(channel);
  std::fflush(nullptr);
  _exit(status);
}

std::vector<char*> pointersTo(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size());
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  return pointers;
}

std::vector<char*> environmentWith(const std::vector<std::string>& settings) {
  std::vector<char*> entries = pointersTo(settings);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name(*entry, std::strcspn(*entry, "=") + 1);
    if (std::ranges::none_of(settings, [&](const auto& text) { return text.starts_with(name); }))
      entries.push_back(*entry);
  }
  return entries;
}

// Kills a child with all that it started, and gives its wait status.
int collect(pid_t id) {
  kill(-id, SIGKILL);
  kill(id, SIGKILL);  // It may not have formed its group yet.
  int status = 0;
  while (waitpid(id, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

}  // namespace

std::string Ending::describe() const {
  if (cause == Cause::Timeout) return "ran out of time";
  if (cause == Cause::Exit) return fmt::format("exited with status {}", code);
  const char* name = sigabbrev_np(code);
  return name != nullptr ? fmt::format("was killed by SIG{}", name)
                         : fmt::format("was killed by signal {}", code);
}

Result<std::pair<Child, Descriptor>> Child::prepare(Channel::Framing framing) {
  Result<MemoryFile> log = MemoryFile::create();
  if (!log) return std::unexpected(log.error());
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) < 0)
    return systemFailure("cannot open a channel to a new process");
  return std::pair(Child(Channel(Descriptor(ends[0]), framing), std::move(*log)),
                   Descriptor(ends[1]));
}

Result<Child> Child::fork(const std::function<int(Channel&)>& main) {
  auto prepared = prepare();
  if (!prepared) return std::unexpected(prepared.error());
  auto& [child, farEnd] = *prepared;
  std::fflush(nullptr);  // Or the child would print our pending output again.
  const pid_t parent = getpid();
  const pid_t id = ::fork();
  if (id < 0) return systemFailure("cannot start a process");
  if (id == 0) {
    isolate(parent, {-1, child.log_.number(), child.log_.number(), farEnd.number()});
    runForked(main);
  }
  child.id_ = id;
  return std::move(child);
}

Result<Child> Child::spawn(const Command& command, const MemoryFile* input,
                           const MemoryFile* output) {
  auto prepared = prepare();
  if (!prepared) return std::unexpected(prepared.error());
  auto& [child, farEnd] = *prepared;
  const Descriptors descriptors = {input != nullptr ? input->number() : -1,
                                   (output != nullptr ? *output : child.log_).number(),
                                   child.log_.number(), farEnd.number()};
  return execute(std::move(child), command, descriptors);
}

Result<Child> Child::converse(const Command& command, bool hearErrors) {
  auto prepared = prepare(Channel::Framing::Line);
  if (!prepared) return std::unexpected(prepared.error());
  auto& [child, farEnd] = *prepared;
  const Descriptors descriptors = {farEnd.number(), farEnd.number(),
                                   hearErrors ? farEnd.number() : child.log_.number(), -1};
  return execute(std::move(child), command, descriptors);
}

Result<Child> Child::execute(Child child, const Command& command, const Descriptors& descriptors) {
  assert(!command.arguments.empty());
  std::vector<char*> arguments = pointersTo(command.arguments);
  std::vector<char*> environment = environmentWith(command.environment);
  arguments.push_back(nullptr);
  environment.push_back(nullptr);

  // `fork` would copy the page tables of a large worker for each short command, and `posix_spawn`
  // cannot tie the child's life to ours.
  const pid_t parent = getpid();
  volatile int execError = 0;
  const pid_t id = vfork();  // NOLINT(bugprone-unsafe-functions)
  if (id == 0) {
    isolate(parent, descriptors);
    execvpe(arguments[0], arguments.data(), environment.data());
    execError = errno;
    _exit(1);
  }
  if (id < 0) return systemFailure("cannot start a process");
  child.id_ = id;
  if (execError != 0)
    return failure("cannot run {}: {}", command.arguments[0], std::strerror(execError));
  return child;
}

Child::Child(Child&& other) noexcept
    : id_(std::exchange(other.id_, 0)),
      channel_(std::move(other.channel_)),
      log_(std::move(other.log_)),
      ending_(std::move(other.ending_)) {}

Child& Child::operator=(Child&& other) noexcept {
  std::swap(id_, other.id_);
  std::swap(channel_, other.channel_);
  std::swap(log_, other.log_);
  std::swap(ending_, other.ending_);
  return *this;
}

Child::~Child() {
  if (id_ != 0) collect(id_);
}

std::expected<void, Ending> Child::send(std::string_view message, Deadline deadline) {
  if (channel_.framing() == Channel::Framing::Line || log_.size() > kLogLimitBytes) log_.clear();
  if (ending_ || !channel_.send(message, deadline)) return std::unexpected(finish(deadline));
  return {};
}

std::expected<std::string, Ending> Child::receive(Deadline deadline) {
  std::optional<std::string> message = ending_ ? std::nullopt : channel_.receive(deadline);
  if (!message) return std::unexpected(finish(deadline));
  return std::move(*message);
}

std::expected<std::string, Ending> Child::ask(std::string_view message, Deadline deadline) {
  if (auto sent = send(message, deadline); !sent) return std::unexpected(sent.error());
  return receive(deadline);
}

Ending Child::finish(Deadline deadline) {
  if (ending_) return *ending_;
  shutdown(channel_.number(), SHUT_WR);
  const bool inTime = endsBy(deadline);
  const int status = collect(std::exchange(id_, 0));
  Ending ending{.log = log_.read(std::max<int64_t>(log_.size() - kLogTailBytes, 0))};
  if (!inTime) {
    ending.cause = Ending::Cause::Timeout;
  } else if (WIFSIGNALED(status)) {
    ending.cause = Ending::Cause::Signal;
    ending.code = WTERMSIG(status);
  } else {
    ending.code = WEXITSTATUS(status);
  }
  return ending_.emplace(std::move(ending));
}

// A child's channel closes as it ends, which wakes us at once. That is only a hint, as the child
// may have closed it early or passed it on. Not every sandbox has `pidfd_open`.
bool Child::endsBy(Deadline deadline) const {
  for (auto pause = 20us;;) {
    siginfo_t state{};
    if (waitid(P_PID, id_, &state, WEXITED | WNOHANG | WNOWAIT) < 0 || state.si_pid != 0)
      return true;
    if (Clock::now() >= deadline) return false;
    pollfd closing{.fd = channel_.number(), .events = POLLRDHUP};
    if (pollUntil({&closing, 1}, std::min(deadline, after(100ms)))) {
      usleep(pause.count());
      pause = std::min<std::chrono::microseconds>(pause * 3 / 2, 10ms);
    }
  }
}

std::vector<size_t> Child::waitForAny(std::span<const Child* const> children, Deadline deadline) {
  std::vector<pollfd> requests;
  for (const Child* child : children)
    requests.push_back({.fd = child->channel_.number(), .events = POLLIN});
  std::vector<size_t> ready;
  if (pollUntil(requests, deadline))
    for (size_t i = 0; i < requests.size(); ++i)
      if (requests[i].revents != 0) ready.push_back(i);
  return ready;
}

}  // namespace tilefuzz::process
