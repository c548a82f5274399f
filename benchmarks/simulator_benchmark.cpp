// The CPU time of simulating generated programs, beside that of compiling them.
//
//   simulator_benchmark [COUNT]
//
// A simulation runs from the PTX text to the outputs, with all checks on.

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <numeric>

#include "compiler/compiler.h"
#include "executor/sim/simulator.h"
#include "generator/generator.h"

namespace tilefuzz {
namespace {

class Timings {
 public:
  template <class Work>
  auto measure(Work work) {
    const std::clock_t start = std::clock();
    auto result = work();
    milliseconds_.push_back(1e3 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
    return result;
  }

  void print(std::string_view name) {
    std::ranges::sort(milliseconds_);
    const size_t count = milliseconds_.size();
    if (count == 0) return;
    fmt::print("{:<10}{:8.2f}{:8.2f}{:8.2f}{:9.2f}\n", name, milliseconds_[count / 2],
               std::reduce(milliseconds_.begin(), milliseconds_.end()) / static_cast<double>(count),
               milliseconds_[count * 9 / 10], milliseconds_.back());
  }

 private:
  std::vector<double> milliseconds_;
};

void run(int64_t count) {
  const auto simulator = executor::makeSimulator();
  Timings compiling;
  Timings simulating;
  for (int64_t seed = 0; seed < count; ++seed) {
    const generator::Test test = generator::generateTest(seed);
    auto compiled = compiling.measure([&] { return compiler::compile(test.kernel, {}); });
    if (!compiled) {
      fmt::print("seed {} does not compile: {}\n", seed, compiled.error().summary);
      continue;
    }
    compiled->launch.arguments = test.expectation.inputs;
    const Source code{"PTX", std::move(compiled->ptx)};
    const auto runs = simulating.measure([&] { return simulator->run(code, compiled->launch); });
    if (!runs) fmt::print("seed {} does not finish: {}\n", seed, runs.error().summary);
  }
  fmt::print("{:<10}{:>8}{:>8}{:>8}{:>9}\n", "ms", "median", "mean", "90%", "most");
  compiling.print("compile");
  simulating.print("simulate");
}

}  // namespace
}  // namespace tilefuzz

int main(int argc, char** argv) {
  const int64_t count = argc > 1 ? std::strtoll(argv[1], nullptr, 10) : 1000;
  if (count < 1 || argc > 2) {
    fmt::print(stderr, "usage: simulator_benchmark [COUNT], with a count of at least 1\n");
    return 2;
  }
  tilefuzz::run(count);
  return 0;
}
