// A child process that answers messages, and the account of how it ended.
//
// A child has its own process group, so the terminal's Ctrl-C does not reach it. It is killed when
// its `Child` is destroyed, and when the thread that started it ends, even by SIGKILL. It inherits
// no descriptor but its channel, and what it prints is kept for its `Ending`.
#pragma once

#include <sys/types.h>

#include <array>
#include <expected>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "diagnostic/error.h"
#include "process/channel.h"

namespace tilefuzz::process {

struct Ending {
  enum class Cause : uint8_t { Exit, Signal, Timeout };

  Cause cause = Cause::Exit;
  int code = 0;     // The exit status, or the signal.
  std::string log;  // The end of what it printed.

  [[nodiscard]] bool succeeded() const { return cause == Cause::Exit && code == 0; }
  // "exited with status 3", "was killed by SIGSEGV" or "ran out of time".
  [[nodiscard]] std::string describe() const;
};

struct Command {
  std::vector<std::string> arguments;    // The first is the program, looked up on PATH.
  std::vector<std::string> environment;  // NAME=VALUE, on top of ours.
};

class Child {
 public:
  // Runs `main` in a copy of this process, which exits with its result and runs no destructors.
  [[nodiscard]] static Result<Child> fork(const std::function<int(Channel&)>& main);

  // Starts a program, with its channel as descriptor `kChildChannel`. By default it reads nothing,
  // and its standard output joins the log.
  [[nodiscard]] static Result<Child> spawn(const Command& command,
                                           const MemoryFile* input = nullptr,
                                           const MemoryFile* output = nullptr);

  // Starts a program whose messages are lines on its standard input and output. Its log holds only
  // what it has printed since it was last sent one.
  [[nodiscard]] static Result<Child> converse(const Command& command, bool hearErrors = false);

  Child(Child&& other) noexcept;
  Child& operator=(Child&& other) noexcept;
  ~Child();

  // A child that misses a deadline is killed. Once it has ended, each call gives that ending.
  [[nodiscard]] std::expected<void, Ending> send(std::string_view message,
                                                 Deadline deadline = kNever);
  [[nodiscard]] std::expected<std::string, Ending> receive(Deadline deadline = kNever);
  // `send`, then `receive`.
  [[nodiscard]] std::expected<std::string, Ending> ask(std::string_view message, Deadline deadline);

  // Closes the channel for sending and waits for the child to end.
  Ending finish(Deadline deadline);

  [[nodiscard]] pid_t id() const { return id_; }

  // The positions of the children that have begun to answer, or have ended. It is empty if the
  // deadline passed or a signal handler ran first.
  [[nodiscard]] static std::vector<size_t> waitForAny(std::span<const Child* const> children,
                                                      Deadline deadline);

 private:
  Child(Channel channel, MemoryFile log) : channel_(std::move(channel)), log_(std::move(log)) {}

  // A child that is yet to start, and the far end of its channel.
  [[nodiscard]] static Result<std::pair<Child, Descriptor>> prepare(
      Channel::Framing framing = Channel::Framing::Length);
  // The descriptors become the program's first.
  [[nodiscard]] static Result<Child> execute(Child child, const Command& command,
                                             const std::array<int, kChildChannel + 1>& descriptors);
  [[nodiscard]] bool endsBy(Deadline deadline) const;

  pid_t id_ = 0;  // 0 once it has been collected.
  Channel channel_;
  MemoryFile log_;
  std::optional<Ending> ending_;
};

}  // namespace tilefuzz::process
