// Puts text from a program or a compiler into a generated file, where it must stay text.
#pragma once

#include <string>
#include <string_view>

namespace tilefuzz::triage {

// Each line behind `marker`, such as "//". It loses whatever could end or extend the comment, or
// read as a directive of lit or FileCheck.
[[nodiscard]] std::string commented(std::string_view marker, std::string_view text);

// A literal of one line, which C++ and Python read alike if the text is ASCII.
[[nodiscard]] std::string stringLiteral(std::string_view text);
// A C++ literal that keeps the lines.
[[nodiscard]] std::string rawStringLiteral(std::string_view text);

// A block of code in Markdown, and a blank line.
[[nodiscard]] std::string fenced(std::string_view language, std::string_view text);

}  // namespace tilefuzz::triage
