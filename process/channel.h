// Whole messages between two processes, on a stream socket.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "process/descriptor.h"

namespace tilefuzz::process {

// Where a child finds its end of the channel.
inline constexpr int kChildChannel = 3;

// Both calls fail if the other end has closed or the deadline passes. Either may leave half a
// message behind, so a channel is of no use after a failure.
class Channel {
 public:
  // A message follows its length, as 8 little-endian bytes, or else ends with a newline.
  enum class Framing : uint8_t { Length, Line };

  explicit Channel(Descriptor socket, Framing framing = Framing::Length)
      : socket_(std::move(socket)), framing_(framing) {}

  bool send(std::string_view message, Deadline deadline = kNever);
  [[nodiscard]] std::optional<std::string> receive(Deadline deadline = kNever);

  [[nodiscard]] int number() const { return socket_.number(); }
  [[nodiscard]] Framing framing() const { return framing_; }

 private:
  [[nodiscard]] std::optional<std::string> receiveLine(Deadline deadline);
  bool write(std::string_view bytes, Deadline deadline);
  bool read(char* bytes, size_t count, Deadline deadline);
  [[nodiscard]] bool canRetry(ssize_t result, short event, Deadline deadline) const;

  Descriptor socket_;
  Framing framing_;
  std::string pending_;  // What came after the last line.
};

}  // namespace tilefuzz::process
