// Colours verdicts and errors for a terminal.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>

namespace tilefuzz::harness {

// The text as it should be written to that stream. It stays as it is unless the stream is a
// terminal with colours, and always if NO_COLOR is set.
[[nodiscard]] std::string coloured(std::string_view text, std::FILE* stream = stdout);

}  // namespace tilefuzz::harness
