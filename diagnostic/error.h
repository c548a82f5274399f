// Bad input as a value. Libraries return it; only the command line prints it.
#pragma once

#include <fmt/core.h>

#include <expected>
#include <string>

namespace tilefuzz {

// A complete message for the user, which names the place and the cause.
struct Error {
  std::string message;
};

template <class T>
using Result = std::expected<T, Error>;

template <class... Args>
[[nodiscard]] std::unexpected<Error> failure(fmt::format_string<Args...> format, Args&&... args) {
  return std::unexpected(Error{fmt::format(format, std::forward<Args>(args)...)});
}

// "WHAT: REASON", where the reason is the system's text for the current errno.
[[nodiscard]] std::unexpected<Error> systemFailure(const std::string& what);

}  // namespace tilefuzz
