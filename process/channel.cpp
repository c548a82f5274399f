#include "process/channel.h"

#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>

namespace tilefuzz::process {

bool Channel::send(std::string_view message, Deadline deadline) {
  if (framing_ == Framing::Line) return write(message, deadline) && write("\n", deadline);
  const uint64_t length = message.size();
  return write({reinterpret_cast<const char*>(&length), sizeof length}, deadline) &&
         write(message, deadline);
}

std::optional<std::string> Channel::receive(Deadline deadline) {
  if (framing_ == Framing::Line) return receiveLine(deadline);
  uint64_t length = 0;
  if (!read(reinterpret_cast<char*>(&length), sizeof length, deadline)) return std::nullopt;
  // The message grows as it arrives, because a dying sender may have written any length.
  constexpr uint64_t kStep = 64 << 20;
  std::string message;
  while (message.size() < length) {
    const size_t received = message.size();
    message.resize(std::min(length, received + kStep));
    if (!read(&message[received], message.size() - received, deadline)) return std::nullopt;
  }
  return message;
}

std::optional<std::string> Channel::receiveLine(Deadline deadline) {
  // A line that never ends is cut, so that its sender cannot fill our memory.
  constexpr size_t kLongestLine = 256 << 20;
  std::array<char, 1 << 16> chunk;  // NOLINT(*-member-init): `recv` fills it.
  size_t end = pending_.find('\n');
  while (end == std::string::npos && pending_.size() < kLongestLine) {
    const ssize_t received = recv(number(), chunk.data(), chunk.size(), MSG_DONTWAIT);
    if (received > 0) {
      pending_.append(chunk.data(), received);
      end = pending_.find('\n', pending_.size() - received);
    } else if (!canRetry(received, POLLIN, deadline)) {
      return std::nullopt;
    }
  }
  std::string line = pending_.substr(0, end);
  pending_.erase(0, line.size() + 1);
  return line;
}

bool Channel::write(std::string_view bytes, Deadline deadline) {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(number(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent > 0)
      bytes.remove_prefix(sent);
    else if (!canRetry(sent, POLLOUT, deadline))
      return false;
  }
  return true;
}

bool Channel::read(char* bytes, size_t count, Deadline deadline) {
  for (size_t done = 0; done < count;) {
    const ssize_t received = recv(number(), bytes + done, count - done, MSG_DONTWAIT);
    if (received > 0)
      done += received;
    else if (!canRetry(received, POLLIN, deadline))
      return false;
  }
  return true;
}

// After a call that moved no bytes: waits for the socket, unless it has closed.
bool Channel::canRetry(ssize_t result, short event, Deadline deadline) const {
  if (result == 0 || (errno != EAGAIN && errno != EINTR)) return false;
  pollfd request{.fd = number(), .events = event};
  return pollUntil({&request, 1}, deadline) || Clock::now() < deadline;
}

}  // namespace tilefuzz::process
