// Reads pieces of an operation's text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tilefuzz::prover::ttgir {

inline constexpr size_t kNowhere = std::string_view::npos;

[[nodiscard]] std::string_view trim(std::string_view text);
[[nodiscard]] bool isNameCharacter(char c);
// Where the name that goes on at `from` ends.
[[nodiscard]] size_t endOfName(std::string_view text, size_t from);
// The position of what closes the bracket or the string that opens at `open`.
[[nodiscard]] size_t closerOf(std::string_view text, size_t open);
// The parts between the separators that stand in no bracket or string, each trimmed.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text,
                                                  std::string_view separator);
[[nodiscard]] std::string withoutAttributes(std::string_view text);

// All of the text must be the number.
[[nodiscard]] std::optional<int64_t> parseInteger(std::string_view text);
// What follows `NAME =`, up to the end of the text.
[[nodiscard]] std::optional<std::string_view> attribute(std::string_view text,
                                                        std::string_view name);
[[nodiscard]] std::optional<int64_t> integerAttribute(std::string_view text, std::string_view name);
// Nothing if one is no number.
[[nodiscard]] std::optional<std::vector<int64_t>> parseIntegers(std::string_view list);

// What follows the colon.
[[nodiscard]] std::string_view typesOf(std::string_view text);
// Of `i32`, `index` and their like.
[[nodiscard]] std::optional<int> bitsOf(std::string_view type);

struct MemoryType {
  std::vector<int64_t> shape;
  int64_t elementBytes = 0;

  [[nodiscard]] int64_t bytes() const;
  // In bytes, for row order.
  [[nodiscard]] std::vector<int64_t> strides() const;
};

// The last `!ttg.memdesc` of the text, which is an operation's result.
[[nodiscard]] std::optional<MemoryType> lastMemoryType(std::string_view text);

}  // namespace tilefuzz::prover::ttgir
