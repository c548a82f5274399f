// How a command gives up. `main` prints the message and exits with status 2.
#pragma once

#include <stdexcept>

#include "diagnostic/error.h"

namespace tilefuzz::harness {

struct BadInput : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class T>
T require(Result<T> result) {
  if (!result) throw BadInput(result.error().message);
  return *std::move(result);
}

[[noreturn]] inline void refuse(const std::unexpected<Error>& failure) {
  throw BadInput(failure.error().message);
}

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  refuse(failure(format, std::forward<Args>(args)...));
}

}  // namespace tilefuzz::harness
