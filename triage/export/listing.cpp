#include "triage/export/listing.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "oracle/number.h"

namespace tilefuzz::triage {
namespace {

constexpr int64_t kShortestRun = 4;

void clearIfAll(Words& words, std::string_view word) {
  if (std::ranges::count(words, word) == std::ssize(words)) words.clear();
}

void list(const std::vector<oracle::Candidate>& candidates, ElementType element, Words& values,
          Words& tolerances) {
  for (const auto& [bits, tolerance] : candidates) {
    values.push_back(wordOf(bits, element));
    tolerances.push_back(fmt::to_string(tolerance));
  }
  clearIfAll(tolerances, "0");
}

BufferListing listBuffer(const oracle::ExpectedBuffer& expected, const launch::Buffer& input) {
  BufferListing result{input.name, input.element, expected.geometry};
  for (int64_t cell = 0; cell < input.cellCount(); ++cell) {
    const std::string word = wordOf(input.bitsAt(cell), input.element);
    result.input.push_back(
        input.access == launch::Access::Out || word == "nan"
            ? fmt::format("#{:0{}x}", input.bitsAt(cell), 2 * byteSize(input.element))
            : word);
    const bool isWritten = !expected.written.empty() && expected.written[cell];
    result.expected.push_back(isWritten ? wordOf(expected.contents.bitsAt(cell), input.element)
                                        : "_");
  }
  for (const double tolerance : expected.tolerances)
    result.tolerances.push_back(fmt::to_string(tolerance));
  for (const oracle::UnorderedRow& row : expected.unorderedRows) {
    RowListing& listed = result.rows.emplace_back(RowListing{.unusedTickets = row.unusedTickets});
    for (const int64_t cell : row.cells) {
      listed.cells.push_back(std::to_string(cell));
      result.expected[cell] = "_";
    }
    list(row.candidates, input.element, listed.values, listed.tolerances);
    list(row.before, input.element, listed.before, listed.beforeTolerances);
  }
  clearIfAll(result.expected, "_");
  clearIfAll(result.tolerances, "0");
  if (result.expected.empty()) result.tolerances.clear();
  return result;
}

std::optional<int32_t> smallInteger(const std::string& word) {
  int32_t number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  return error == std::errc() && *end == '\0' ? std::optional(number) : std::nullopt;
}

}  // namespace

std::vector<BufferListing> listBuffers(const oracle::Expectation& expectation) {
  std::vector<BufferListing> result;
  result.reserve(expectation.buffers.size());
  for (const oracle::ExpectedBuffer& expected : expectation.buffers)
    result.push_back(
        listBuffer(expected, std::get<launch::Buffer>(expectation.inputs[expected.argument])));
  return result;
}

std::string wordOf(uint64_t bits, ElementType element) {
  if (isSigned(element)) return std::to_string(oracle::decode(bits, element));
  if (!isFloat(element)) return std::to_string(bits);
  const double real = oracle::realOf(oracle::decode(bits, element));
  if (std::isnan(real)) return "nan";
  return real == 0 && std::signbit(real) ? "-0.0" : fmt::to_string(real);
}

std::vector<WordRun> runsOf(const Words& words) {
  std::vector<WordRun> runs;
  for (auto first = words.begin(); first != words.end(); first += runs.back().count) {
    const int64_t left = words.end() - first;
    int64_t same = 1;
    while (same < left && first[same] == *first) ++same;
    int64_t rising = 1;
    if (const std::optional<int32_t> start = smallInteger(*first))
      while (rising < left && first[rising] == std::to_string(*start + rising)) ++rising;
    const int64_t count = std::max(same, rising);
    runs.push_back(count < kShortestRun ? WordRun{*first} : WordRun{*first, count, rising > same});
  }
  return runs;
}

Words abridged(const Words& words) {
  Words items;
  for (const auto& [word, count, ascends] : runsOf(words))
    items.push_back(count == 1 ? word
                    : ascends  ? fmt::format("{}..{}", word, std::stoll(word) + count)
                               : fmt::format("{}*{}", word, count));
  return items;
}

std::vector<std::string> fillLines(const Words& items, std::string_view separator, size_t width) {
  std::vector<std::string> lines;
  for (const std::string& item : items) {
    if (lines.empty() || lines.back().size() + separator.size() + item.size() > width)
      lines.push_back(item);
    else
      lines.back().append(separator).append(item);
  }
  return lines;
}

}  // namespace tilefuzz::triage
