#include "campaign/wrong_cells.h"

#include <fmt/format.h>

#include <algorithm>

#include "oracle/compare.h"

namespace tilefuzz::campaign {
namespace {

constexpr size_t kMostRuns = 1024;

// Where the cell at this place in row order lies in memory.
int64_t addressOf(int64_t cell, const ir::Geometry& geometry) {
  int64_t address = 0;
  for (size_t axis = geometry.shape.size(); axis-- > 0; cell /= geometry.shape[axis])
    address += cell % geometry.shape[axis] * geometry.strides[axis];
  return address;
}

std::string describe(const oracle::ExpectedBuffer& buffer, const std::vector<int64_t>& wrong) {
  std::vector<std::pair<int64_t, int64_t>> runs;
  for (int64_t cell = 0; cell < ir::cellCount(buffer.geometry.shape); ++cell) {
    if (!std::ranges::binary_search(wrong, addressOf(cell, buffer.geometry))) continue;
    if (!runs.empty() && runs.back().first + runs.back().second == cell)
      ++runs.back().second;
    else if (runs.size() < kMostRuns)
      runs.emplace_back(cell, 1);
  }
  std::string list;
  for (const auto& [first, length] : runs)
    list += fmt::format("{}[{},{}]", list.empty() ? "" : ",", first, length);
  // A buffer's name is an identifier, so it needs no escapes.
  return fmt::format(R"({{"buffer":"{}","shape":[{}],"wrong":{},"runs":[{}]}})",
                     buffer.contents.name, fmt::join(buffer.geometry.shape, ","), wrong.size(),
                     list);
}

}  // namespace

std::string wrongCellsOf(triage::Judge& judge, const triage::Case& failure) {
  if (failure.outcome.verdict() != Verdict::Mismatch) return "";
  const Judged<triage::Executable> built = judge.build(failure.kernel, failure.expectation);
  if (!built) return "";
  std::string cells;
  std::ignore = judge.executors().run(built->code, built->launch, [&](const auto& actual) {
    for (const oracle::ExpectedBuffer& buffer : failure.expectation.buffers) {
      if (!cells.empty()) break;
      const std::vector<int64_t> wrong = oracle::wrongCellsIn(buffer, failure.expectation, actual);
      if (!wrong.empty()) cells = describe(buffer, wrong);
    }
    return Judgement{};
  });
  return cells;
}

}  // namespace tilefuzz::campaign
