#include "oracle/compare.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>
#include <limits>
#include <numeric>
#include <optional>
#include <queue>

#include "oracle/value.h"

namespace tilefuzz::oracle {
namespace {

constexpr size_t kCellsShown = 5;

// Orders the values of any type, with both zeros equal and all NaNs last.
using Key = long double;
static_assert(std::numeric_limits<Key>::digits >= 64, "a key must hold any integer");

Key keyOf(uint64_t bits, ElementType type) {
  // A bool must be exactly 0 or 1.
  if (type == ElementType::Bool) return bits;
  const Word word = decode(bits, type);
  if (!isFloat(type)) return isSigned(type) ? static_cast<Key>(word) : static_cast<Key>(bits);
  return std::isnan(realOf(word)) ? std::numeric_limits<Key>::max() : realOf(word);
}

using Range = std::pair<Key, Key>;

Range rangeOf(const Candidate& candidate, ElementType type) {
  const Key key = keyOf(candidate.bits, type);
  return {key - candidate.tolerance, key + candidate.tolerance};
}

bool accepts(const Candidate& candidate, uint64_t bits, ElementType type) {
  if (bits == candidate.bits) return true;
  const auto [low, high] = rangeOf(candidate, type);
  const Key key = keyOf(bits, type);
  return low <= key && key <= high;
}

// Gives as many cells as possible a candidate of their own, and returns the others. In order of
// value, each takes the candidate whose range ends first.
Indices unmatchedCells(Indices cells, const std::vector<Candidate>& candidates,
                       const launch::Buffer& actual) {
  const auto keyAt = [&](int64_t cell) { return keyOf(actual.bitsAt(cell), actual.element); };
  std::ranges::sort(cells, {}, [&](int64_t cell) { return std::pair(keyAt(cell), cell); });
  std::vector<Range> ranges;
  ranges.reserve(candidates.size());
  for (const Candidate& candidate : candidates)
    ranges.push_back(rangeOf(candidate, actual.element));
  std::ranges::sort(ranges);

  Indices unmatched;
  std::priority_queue<Key, std::vector<Key>, std::greater<>> ends;
  auto next = ranges.begin();
  for (const int64_t cell : cells) {
    const Key key = keyAt(cell);
    for (; next != ranges.end() && next->first <= key; ++next) ends.push(next->second);
    while (!ends.empty() && ends.top() < key) ends.pop();
    if (ends.empty())
      unmatched.push_back(cell);
    else
      ends.pop();
  }
  return unmatched;
}

// A cell that has changed needs a candidate, and only so many may go without. A matching of the
// changed cells always extends to a largest one, so the two demands can be tested apart.
Indices wrongCells(const UnorderedRow& row, const launch::Buffer& actual) {
  Indices unmatched = unmatchedCells(row.cells, row.candidates, actual);
  if (unmatched.empty() || unmatched.size() > row.unusedTickets) return unmatched;
  Indices changed;
  for (size_t i = 0; i < row.cells.size(); ++i)
    if (!accepts(row.before[i], actual.bitsAt(row.cells[i]), actual.element))
      changed.push_back(row.cells[i]);
  return unmatchedCells(changed, row.candidates, actual);
}

class BufferComparison {
 public:
  BufferComparison(const ExpectedBuffer& expected, const launch::Buffer& input,
                   const launch::Buffer& actual)
      : expected_(expected), input_(input), actual_(actual), isUnordered_(actual.cellCount()) {}

  Indices findWrong() {
    Indices wrong;
    for (const UnorderedRow& row : expected_.unorderedRows) {
      for (const int64_t cell : row.cells) isUnordered_[cell] = true;
      std::ranges::copy(wrongCells(row, actual_), std::back_inserter(wrong));
    }
    for (int64_t cell = 0; cell < actual_.cellCount(); ++cell)
      if (!isUnordered_[cell] && !isRight(cell)) wrong.push_back(cell);
    std::ranges::sort(wrong);
    return wrong;
  }

  std::optional<Judgement> judge() {
    Indices wrong = findWrong();
    if (wrong.empty()) return std::nullopt;
    Judgement judgement = {Verdict::Mismatch, std::string(kindOf(wrong.front())),
                           fmt::format("{} {}; {} of {} cells {} wrong", nameAt(wrong.front()),
                                       complaint(wrong.front()), wrong.size(), actual_.cellCount(),
                                       wrong.size() == 1 ? "is" : "are")};
    wrong.resize(std::min(wrong.size(), kCellsShown));
    for (const int64_t cell : wrong) judgement.evidence.emplace_back(nameAt(cell), complaint(cell));
    return judgement;
  }

 private:
  [[nodiscard]] bool isWritten(int64_t cell) const {
    return !expected_.written.empty() && expected_.written[cell];
  }
  [[nodiscard]] Candidate wanted(int64_t cell) const {
    return {expected_.contents.bitsAt(cell),
            expected_.tolerances.empty() ? 0 : expected_.tolerances[cell]};
  }
  [[nodiscard]] bool isRight(int64_t cell) const {
    return isWritten(cell) ? accepts(wanted(cell), actual_.bitsAt(cell), input_.element)
                           : actual_.bitsAt(cell) == input_.bitsAt(cell);
  }
  [[nodiscard]] bool holdsPoison(int64_t cell) const {
    return input_.access == launch::Access::Out && actual_.bitsAt(cell) == input_.bitsAt(cell);
  }

  [[nodiscard]] std::string_view kindOf(int64_t cell) const {
    if (isUnordered_[cell]) return "wrong-row";
    if (isWritten(cell)) return holdsPoison(cell) ? "missing-write" : "wrong-value";
    return input_.access == launch::Access::In ? "changed-input" : "stray-write";
  }

  [[nodiscard]] std::string nameAt(int64_t cell) const {
    const auto& [shape, strides] = expected_.geometry;
    const Indices index = coordinatesOf(cell, shape, strides);
    const bool inGap =
        !std::ranges::equal(index, shape, std::less()) ||
        std::inner_product(index.begin(), index.end(), strides.begin(), int64_t{0}) != cell;
    return inGap ? fmt::format("{} + {}, between its strides,", input_.name, cell)
                 : input_.name + showIndex(index);
  }

  [[nodiscard]] std::string showBits(uint64_t bits) const {
    if (input_.element == ElementType::Bool && bits > 1) return fmt::format("{:#x}", bits);
    return show(decode(bits, input_.element), input_.element);
  }

  [[nodiscard]] std::string complaint(int64_t cell) const {
    const std::string got = holdsPoison(cell) ? "still poison" : showBits(actual_.bitsAt(cell));
    if (isUnordered_[cell])
      return fmt::format("is {}, which its unordered row should not hold, or not so often", got);
    if (!isWritten(cell)) return fmt::format("is {}, but nothing should write it", got);
    const auto [bits, tolerance] = wanted(cell);
    return fmt::format("is {}, expected {}{}", got, showBits(bits),
                       tolerance > 0 ? fmt::format(" within {:.3g}", tolerance) : "");
  }

  const ExpectedBuffer& expected_;
  const launch::Buffer& input_;
  const launch::Buffer& actual_;
  std::vector<bool> isUnordered_;
};

}  // namespace

Judgement compare(const Expectation& expectation, const std::vector<launch::Argument>& actual) {
  assert(actual.size() >= expectation.inputs.size());
  for (const ExpectedBuffer& expected : expectation.buffers) {
    const auto& result = std::get<launch::Buffer>(actual[expected.argument]);
    assert(result.bytes.size() == expected.contents.bytes.size());
    if (result.bytes == expected.contents.bytes) continue;
    const auto& input = std::get<launch::Buffer>(expectation.inputs[expected.argument]);
    if (std::optional<Judgement> mismatch = BufferComparison(expected, input, result).judge())
      return *mismatch;
  }
  return {};
}

std::vector<int64_t> wrongCellsIn(const ExpectedBuffer& buffer, const Expectation& expectation,
                                  const std::vector<launch::Argument>& actual) {
  return BufferComparison(buffer, std::get<launch::Buffer>(expectation.inputs[buffer.argument]),
                          std::get<launch::Buffer>(actual[buffer.argument]))
      .findWrong();
}

}  // namespace tilefuzz::oracle
