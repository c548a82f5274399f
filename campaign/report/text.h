// Numbers for people, and text from a program or a compiler that must stay text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tilefuzz::campaign::report {

// "1,234,567".
[[nodiscard]] std::string grouped(int64_t number);
// "1 program", "2 programs".
[[nodiscard]] std::string counted(int64_t count, std::string_view noun);
// With about three digits: "0.52", "85.3", "1,204".
[[nodiscard]] std::string rounded(double number);
// Of a share from 0 to 1. It is "0%" only for none.
[[nodiscard]] std::string percent(double share);
// "12 s", "5 min", "1 h 30 min".
[[nodiscard]] std::string duration(double seconds);

// Valid UTF-8 of about that many bytes at most, with no control character but line ends and tabs,
// and none that turns the direction of writing.
[[nodiscard]] std::string printable(std::string_view text, size_t mostBytes = 100'000);

// For HTML and XML, in an element or in a quoted attribute.
[[nodiscard]] std::string escaped(std::string_view text);

// A span of code in Markdown, which a table may hold too.
[[nodiscard]] std::string codeSpan(std::string_view text);

// Whether it may stand as a link, with no quoting.
[[nodiscard]] bool isWebAddress(std::string_view text);

}  // namespace tilefuzz::campaign::report
