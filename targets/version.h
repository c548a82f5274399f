// The numbers of a release, in order.
#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace tilefuzz::targets {

struct Version {
  std::array<int, 3> numbers{};

  // Of a text that starts with a number. It ignores a tail such as ".post1" or "+git1a2b".
  [[nodiscard]] static std::optional<Version> parse(std::string_view text);

  auto operator<=>(const Version&) const = default;
};

}  // namespace tilefuzz::targets
