// What the user gave a command. A value of the wrong sort throws `BadInput`.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tilefuzz::harness {

struct Arguments {
  std::vector<std::string> files;
  std::map<std::string, std::vector<std::string>> flags;  // A switch has no values.

  [[nodiscard]] bool has(const std::string& flag) const { return flags.contains(flag); }
  [[nodiscard]] std::vector<std::string> all(const std::string& flag) const;
  [[nodiscard]] std::optional<std::string> text(const std::string& flag) const;
  [[nodiscard]] std::optional<uint64_t> number(const std::string& flag, uint64_t least = 0,
                                               uint64_t most = INT64_MAX) const;
  // Of a time such as 30s, 10m or 1.5h.
  [[nodiscard]] std::optional<double> seconds(const std::string& flag) const;
  // The position of the value among `choices`.
  [[nodiscard]] std::optional<size_t> choice(const std::string& flag,
                                             std::initializer_list<std::string_view> choices) const;
};

}  // namespace tilefuzz::harness
