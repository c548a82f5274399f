// Measures the generator: what its programs hold, how much of them matters, and what they cost.
//
//   generator_census [COUNT [FIRST_SEED]]
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <ctime>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "generator/drafts.h"
#include "ir/printer.h"
#include "oracle/interpreter.h"

namespace tilefuzz {
namespace {

double cpuMilliseconds() { return 1e3 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

double percent(int64_t part, int64_t whole) {
  return 100.0 * static_cast<double>(part) / static_cast<double>(whole);
}

// What a compiler sees of the program: all but the contents of its parameters.
size_t hashOfCode(ir::Kernel kernel) {
  for (ir::Parameter& parameter : kernel.parameters)
    if (parameter.isBuffer()) parameter.initializer = {};
  return std::hash<std::string>()(ir::print(kernel));
}

class Census {
 public:
  void add(uint64_t seed) {
    const double start = cpuMilliseconds();
    const ir::Kernel kernel = generator::generate(seed);
    milliseconds_ += cpuMilliseconds() - start;

    statements_.push_back(ir::countStatements(kernel));
    texts_.insert(std::hash<std::string>()(ir::print(kernel)));
    codes_.insert(hashOfCode(kernel));
    const ir::Forms forms = ir::formsOf(kernel);
    for (const ir::Form form : ir::allForms()) holders_[form.name()] += forms.contains(form);

    oracle::Influence influence;
    if (oracle::interpret(kernel, {.influence = &influence})) {
      executed_ += influence.executed;
      idle_ += std::ssize(influence.idle);
    }
    generator::Random random(seed);
    if (const auto first = generator::accept(generator::draft(random, {}), {}); !first)
      ++refusals_[first.error().kind];
  }

  void print() {
    const int64_t count = std::ssize(statements_);
    std::ranges::sort(statements_);
    fmt::print("programs: {}, of which {} distinct, and {} with their buffers' contents left out\n",
               count, texts_.size(), codes_.size());
    fmt::print("generating and interpreting: {:.2f} ms of CPU each\n", milliseconds_ / count);
    fmt::print("statements: median {}, 5th percentile {}, 95th {}\n", statements_[count / 2],
               statements_[count / 20], statements_[count * 19 / 20]);
    fmt::print("executed statements that affect an output: {:.1f}%\n",
               percent(executed_ - idle_, executed_));
    fmt::print("\nfirst drafts that were refused:\n");
    printShares(refusals_, count);
    fmt::print("\nprograms that hold each form:\n");
    printShares(holders_, count);
  }

 private:
  static void printShares(const std::map<std::string, int64_t>& counts, int64_t whole) {
    std::vector<std::pair<int64_t, std::string>> rows;
    rows.reserve(counts.size());
    for (const auto& [name, count] : counts) rows.emplace_back(count, name);
    std::ranges::sort(rows);
    for (const auto& [count, name] : rows) fmt::print("{:7.2f}% {}\n", percent(count, whole), name);
  }

  double milliseconds_ = 0;
  int64_t executed_ = 0;
  int64_t idle_ = 0;
  std::vector<int> statements_;
  std::unordered_set<size_t> texts_;
  std::unordered_set<size_t> codes_;
  std::map<std::string, int64_t> holders_;
  std::map<std::string, int64_t> refusals_;
};

std::optional<uint64_t> parseNumber(std::string_view text) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

int run(std::span<char*> arguments) {
  const std::optional<uint64_t> count = parseNumber(arguments.size() > 1 ? arguments[1] : "10000");
  const std::optional<uint64_t> first = parseNumber(arguments.size() > 2 ? arguments[2] : "0");
  if (count.value_or(0) == 0 || !first || arguments.size() > 3) {
    fmt::print(stderr,
               "usage: generator_census [COUNT [FIRST_SEED]], with a count of at least 1\n");
    return 2;
  }
  Census census;
  for (uint64_t i = 0; i < *count; ++i) census.add(*first + i);
  census.print();
  return 0;
}

}  // namespace
}  // namespace tilefuzz

int main(int argc, char** argv) { return tilefuzz::run({argv, argv + argc}); }
