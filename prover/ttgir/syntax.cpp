#include "prover/ttgir/syntax.h"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace tilefuzz::prover::ttgir {
namespace {

constexpr std::string_view kOpeners = "\"([{<";
constexpr std::string_view kDigits = "0123456789";
constexpr int64_t kMostBytes = int64_t{1} << 24;

std::optional<int64_t> elementBytesOf(std::string_view type) {
  if (type.starts_with("!tt.ptr")) return 8;
  const size_t start = type.find_first_of(kDigits);
  if (start == kNowhere) return std::nullopt;
  const auto bits =
      parseInteger(type.substr(start, type.find_first_not_of(kDigits, start) - start));
  if (!bits || *bits < 1 || *bits > 64) return std::nullopt;
  return (*bits + 7) / 8;
}

}  // namespace

std::string_view trim(std::string_view text) {
  const size_t first = text.find_first_not_of(" \t\r");
  return first == kNowhere ? "" : text.substr(first, text.find_last_not_of(" \t\r") - first + 1);
}

bool isNameCharacter(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || std::string_view("_.$-").contains(c);
}

size_t endOfName(std::string_view text, size_t from) {
  while (from < text.size() && isNameCharacter(text[from])) ++from;
  return from;
}

size_t closerOf(std::string_view text, size_t open) {
  int depth = 0;
  for (size_t at = open; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
      if (at >= text.size()) break;
    } else if (kOpeners.contains(c)) {
      ++depth;
    } else if (c == ')' || c == ']' || c == '}' || (c == '>' && text[at - 1] != '-')) {
      --depth;
    }
    if (depth == 0) return at;
  }
  return kNowhere;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> parts;
  size_t start = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at).starts_with(separator)) {
      parts.push_back(trim(text.substr(start, at - start)));
      start = at + separator.size();
      at = start - 1;
    } else if (kOpeners.contains(text[at])) {
      at = std::min(closerOf(text, at), text.size());
    }
  }
  parts.push_back(trim(text.substr(start)));
  return parts;
}

std::string withoutAttributes(std::string_view text) {
  std::string rest;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '{')
      at = std::min(closerOf(text, at), text.size());
    else
      rest += text[at];
  }
  return rest;
}

std::optional<int64_t> parseInteger(std::string_view text) {
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

std::optional<std::string_view> attribute(std::string_view text, std::string_view name) {
  for (size_t at = text.find(name); at != kNowhere; at = text.find(name, at + 1)) {
    std::string_view rest = text.substr(at + name.size());
    rest = trim(rest.substr(rest.starts_with('"') ? 1 : 0));
    if ((at == 0 || !isNameCharacter(text[at - 1])) && rest.starts_with('='))
      return trim(rest.substr(1));
  }
  return std::nullopt;
}

std::optional<int64_t> integerAttribute(std::string_view text, std::string_view name) {
  const std::string_view value = attribute(text, name).value_or("");
  return parseInteger(value.substr(0, endOfName(value, 0)));
}

std::optional<std::vector<int64_t>> parseIntegers(std::string_view list) {
  std::vector<int64_t> numbers;
  for (const std::string_view part : split(list, ",")) {
    const std::optional<int64_t> number = parseInteger(part);
    if (!number) return std::nullopt;
    numbers.push_back(*number);
  }
  return numbers;
}

std::string_view typesOf(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ":");
  return parts.size() > 1 ? parts.back() : "";
}

std::optional<int> bitsOf(std::string_view type) {
  if (type == "index") return 64;
  const int64_t bits = type.starts_with('i') ? parseInteger(type.substr(1)).value_or(0) : 0;
  return bits >= 1 && bits <= 64 ? std::optional<int>(bits) : std::nullopt;
}

int64_t MemoryType::bytes() const { return shape.front() * strides().front(); }

std::vector<int64_t> MemoryType::strides() const {
  std::vector<int64_t> result(shape.size(), elementBytes);
  for (size_t axis = shape.size() - 1; axis > 0; --axis)
    result[axis - 1] = result[axis] * shape[axis];
  return result;
}

std::optional<MemoryType> lastMemoryType(std::string_view text) {
  constexpr std::string_view kStart = "memdesc<";
  const size_t start = text.rfind(kStart);
  if (start == kNowhere) return std::nullopt;
  text.remove_prefix(start + kStart.size());
  MemoryType type;
  int64_t cells = 1;
  while (const std::optional<int64_t> extent = parseInteger(text.substr(0, text.find('x')))) {
    if (*extent < 1 || *extent > kMostBytes / cells || !text.contains('x')) return std::nullopt;
    cells *= *extent;
    type.shape.push_back(*extent);
    text.remove_prefix(text.find('x') + 1);
  }
  const std::optional<int64_t> bytes = elementBytesOf(text.substr(0, text.find_first_of(",>")));
  if (!bytes || type.shape.empty()) return std::nullopt;
  type.elementBytes = *bytes;
  return type;
}

}  // namespace tilefuzz::prover::ttgir
