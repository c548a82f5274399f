// Open files, owned, and the deadlines that waiting for them takes.
#pragma once

#include <poll.h>

#include <chrono>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "diagnostic/error.h"

namespace tilefuzz::process {

using Clock = std::chrono::steady_clock;
using Deadline = Clock::time_point;
inline constexpr Deadline kNever = Deadline::max();

[[nodiscard]] inline Deadline after(Clock::duration time) { return Clock::now() + time; }

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

// A file with no name, so nothing is left behind however its users end.
class MemoryFile {
 public:
  [[nodiscard]] static Result<MemoryFile> create(std::string_view contents = {});

  [[nodiscard]] int number() const { return descriptor_.number(); }
  [[nodiscard]] int64_t size() const;
  [[nodiscard]] std::string read(int64_t from = 0) const;
  void clear();

 private:
  explicit MemoryFile(Descriptor descriptor) : descriptor_(std::move(descriptor)) {}

  Descriptor descriptor_;
};

// `poll` with a deadline. It returns false if that passed, or if a signal handler ran.
bool pollUntil(std::span<pollfd> requests, Deadline deadline);

}  // namespace tilefuzz::process
