#include "campaign/report/text.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <cmath>

namespace tilefuzz::campaign::report {
namespace {

bool isHarmless(llvm::UTF32 c) {
  const auto within = [&](llvm::UTF32 first, llvm::UTF32 last) { return first <= c && c <= last; };
  return c == '\n' || c == '\t' ||
         !(c < ' ' || within(0x7F, 0x9F) || within(0x2028, 0x202E) || within(0x2066, 0x2069) ||
           within(0xFFFE, 0xFFFF));
}

}  // namespace

std::string grouped(int64_t number) {
  std::string digits = std::to_string(number);
  for (int64_t at = std::ssize(digits) - 3; at > (number < 0 ? 1 : 0); at -= 3)
    digits.insert(at, ",");
  return digits;
}

std::string counted(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

std::string rounded(double number) {
  if (number >= 100) return grouped(std::llround(number));
  return number < 0.001 ? "0" : fmt::format("{:.3g}", number);
}

std::string percent(double share) {
  if (share > 0 && share < 0.0001) return "under 0.01%";
  return fmt::format("{:.{}f}%", 100 * share, share == 0 || share == 1 ? 0 : share < 0.01 ? 2 : 1);
}

std::string duration(double seconds) {
  if (seconds < 100) return fmt::format("{:.{}f} s", seconds, seconds < 10 ? 1 : 0);
  const int64_t minutes = std::llround(seconds / 60);
  if (minutes < 60) return fmt::format("{} min", minutes);
  if (minutes % 60 == 0) return fmt::format("{} h", minutes / 60);
  return fmt::format("{} h {} min", minutes / 60, minutes % 60);
}

std::string printable(std::string_view text, size_t mostBytes) {
  std::string result;
  while (!text.empty() && result.size() < mostBytes) {
    const auto* const start = reinterpret_cast<const llvm::UTF8*>(text.data());
    const llvm::UTF8* end = start;
    llvm::UTF32 c = 0;
    const bool isValid = llvm::convertUTF8Sequence(&end, start + text.size(), &c,
                                                   llvm::strictConversion) == llvm::conversionOK;
    const size_t length = isValid ? end - start : 1;
    result += isValid && isHarmless(c) ? text.substr(0, length) : "\uFFFD";
    text.remove_prefix(length);
  }
  return text.empty() ? result : fmt::format("{}… ({} more)", result, counted(text.size(), "byte"));
}

std::string escaped(std::string_view text) {
  std::string result;
  llvm::raw_string_ostream stream(result);
  llvm::printHTMLEscaped(printable(text), stream);
  return result;
}

std::string codeSpan(std::string_view text) {
  constexpr size_t kMostBytes = 200;
  std::string span;
  for (const char c : printable(text, kMostBytes))
    // Renderers differ on how a bar is escaped in a table, so a broken one stands for it.
    span += c == '|' ? "¦" : std::string(1, c == '\n' || c == '\t' ? ' ' : c);
  std::string ticks = "`";
  while (span.contains(ticks)) ticks += '`';
  const char* const gap = span.empty() || ticks.size() > 1 ? " " : "";
  return ticks + gap + span + gap + ticks;
}

bool isWebAddress(std::string_view text) {
  const auto isPlain = [](char c) {
    return llvm::isAlnum(c) || llvm::StringRef("#%+,-./:=?_~").contains(c);
  };
  return (text.starts_with("https://") || text.starts_with("http://")) &&
         std::ranges::all_of(text, isPlain);
}

}  // namespace tilefuzz::campaign::report
