// Each reader of a user's files, as something to throw bytes at. docs/limits.md says how they are
// fuzzed.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tilefuzz::harness {

struct Reader {
  std::string_view name;
  // Reads the bytes as a file, and does with them what a command would do next. It says whether
  // they were accepted, and throws `std::logic_error` if a promise of the reader was broken.
  bool (*read)(std::string_view bytes);
  // Files that it accepts. They come from the source tree, which must be the working folder.
  std::vector<std::string> (*samples)();
};

[[nodiscard]] std::span<const Reader> allReaders();

}  // namespace tilefuzz::harness
