// The built-in compiler as a target for libFuzzer. docs/guidance.md describes it.
//
//   tilefuzz-libfuzzer [-OPTION=VALUE]... [--fault=NAME]... [CORPUS | FILE]...
//
// Each input is the text of a program, so libFuzzer's corpus and its crash files are `.tile` files.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <functional>

#include "campaign/campaign.h"
#include "generator/generator.h"
#include "generator/random.h"
#include "harness/output.h"
#include "ir/parser.h"
#include "ir/printer.h"
#include "targets/builtin/covered.h"
#include "triage/describe.h"

namespace tilefuzz::harness {
namespace {

constexpr std::string_view kFaultFlag = "--fault=";
constexpr int kKeep = 0;
constexpr int kDiscard = -1;
// Mutations alone would never stray far from the first programs.
constexpr double kFreshShare = 0.25;
constexpr int kTries = 8;

// The compiler runs in a process of its own, so its coverage is copied to where libFuzzer looks.
[[gnu::used, gnu::section("__libfuzzer_extra_counters")]] uint8_t counters[1 << 16];

std::optional<triage::Judge> judge;

void initialise(std::span<char*> words) {
  triage::Setup setup{.executor = triage::ExecutorChoice::Sim, .simulator = {campaign::kStepLimit}};
  const auto stop = [](const std::string& message) {
    fmt::print(stderr, "tilefuzz-libfuzzer: error: {}\n", message);
    std::exit(kExitBadInput);
  };
  // libFuzzer leaves those with two dashes to us.
  for (const std::string_view word : words) {
    if (word.starts_with(kFaultFlag))
      setup.faults.emplace_back(word.substr(kFaultFlag.size()));
    else if (word.starts_with("--"))
      stop(fmt::format("unknown option '{}'; there is {}NAME, and -help=1", word, kFaultFlag));
  }
  Result<triage::Judge> made = triage::makeJudge(setup);
  if (!made) stop(made.error().message);
  judge.emplace(std::move(*made));
}

Result<ir::Kernel> programIn(const uint8_t* data, size_t size) {
  return ir::parse({"input", std::string(data, data + size)});
}

int test(const ir::Kernel& kernel) {
  const triage::Case tested = judge->examine(kernel);
  if (isFinding(tested.outcome.verdict())) {
    Judgement judgement = triage::explain(tested.outcome);
    triage::addBlame(judgement, triage::blame(*judge, tested));
    fmt::print(stderr, "{}", triage::describe(judgement));
    std::abort();
  }
  if (tested.outcome.verdict() != Verdict::Match) return kDiscard;
  const auto coverage = dynamic_cast<targets::Covered&>(judge->target()).cover(kernel);
  if (!coverage) return kDiscard;
  for (const uint32_t branch : coverage->branches) counters[branch % std::size(counters)] = 1;
  return kKeep;
}

// Writes the first of a few tries that fits, and gives its size. To libFuzzer, 0 means none.
size_t writeFitting(std::span<uint8_t> out,
                    const std::function<std::optional<generator::Test>()>& make) {
  for (int left = kTries; left > 0; --left) {
    const std::optional<generator::Test> made = make();
    if (!made) continue;
    if (const std::string text = ir::print(made->kernel); text.size() <= out.size())
      return std::ranges::copy(text, out.begin()).out - out.begin();
  }
  return 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer chooses the names.
extern "C" {

int LLVMFuzzerInitialize(int* argc, char*** argv) {
  initialise({*argv + 1, *argv + *argc});
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const Result<ir::Kernel> kernel = programIn(data, size);
  return kernel ? test(*kernel) : kDiscard;
}

size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t mostSize, unsigned seed) {
  const Result<ir::Kernel> parent = programIn(data, size);
  generator::Random random(seed);
  return writeFitting({data, mostSize}, [&] {
    return parent && !random.chance(kFreshShare) ? generator::mutate(*parent, random.next())
                                                 : generator::generateTest(random.next());
  });
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t* firstData, size_t firstSize,
                                 const uint8_t* secondData, size_t secondSize, uint8_t* out,
                                 size_t mostSize, unsigned seed) {
  const Result<ir::Kernel> first = programIn(firstData, firstSize);
  const Result<ir::Kernel> second = programIn(secondData, secondSize);
  if (!first || !second) return 0;
  generator::Random random(seed);
  return writeFitting({out, mostSize},
                      [&] { return generator::crossOver(*first, *second, random.next()); });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace tilefuzz::harness
