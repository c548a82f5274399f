// A text that we read, and errors that point into it.
#pragma once

#include <string>
#include <string_view>

#include "diagnostic/error.h"

namespace tilefuzz {

// Both count from 1. Line 0 means that the thing was not read from a text.
struct Location {
  int line = 0;
  int column = 0;
};

struct Source {
  std::string name;
  std::string text;

  // "NAME:LINE:COLUMN: error: MESSAGE", then the line and a caret under the place.
  [[nodiscard]] Error errorAt(Location location, std::string_view message) const;

  // The text of one line, without its indentation. Empty if there is no such line.
  [[nodiscard]] std::string_view line(int number) const;
};

// Reads a text file as UTF-8 with "\n" line ends. It accepts a byte-order mark, UTF-16 and CRLF.
[[nodiscard]] Result<Source> readSource(const std::string& path);

}  // namespace tilefuzz
