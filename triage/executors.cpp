#include "triage/executors.h"

#include <algorithm>

#include "triage/stopwatch.h"

namespace tilefuzz::triage {
namespace {

using Arguments = std::vector<launch::Argument>;

// Instructions that may rightly give different results on two runs or two machines.
constexpr std::string_view kLooseInstructions[] = {".approx", "div.full", "atom.",     "red.",
                                                   "mma.",    "clock",    "activemask"};

// How many of the simulator's steps right code may take for one of the interpreter's.
constexpr int64_t kMostStepsForOne = 10;

struct Attempt {
  Opinion opinion;
  bool ranToEnd = false;   // So the judgement is about its output.
  bool rightOnce = false;  // In one of its runs, which differ in their schedules.

  [[nodiscard]] Verdict verdict() const { return opinion.judgement.verdict; }
  [[nodiscard]] bool judged() const { return verdict() == Verdict::Match || isFinding(verdict()); }
};

Attempt attempt(executor::Executor& executor, const Source& code, const launch::Launch& launch,
                const Check& check, Outcome& outcome, std::optional<int> level = std::nullopt) {
  const Stopwatch stopwatch;
  const Judged<executor::Runs> runs =
      level ? executor.runAtLevel(code, launch, *level) : executor.run(code, launch);
  Attempt result{{std::string(executor.name())}, runs.has_value()};
  outcome.seconds[result.opinion.executor] = stopwatch.seconds();
  if (!runs) {
    result.opinion.judgement = runs.error();
  } else {
    for (const Arguments& run : *runs) {
      Judgement judgement = check(run);
      result.rightOnce |= judgement.verdict == Verdict::Match;
      if (result.verdict() == Verdict::Match) result.opinion.judgement = std::move(judgement);
    }
  }
  return result;
}

// The heavier verdict stands. Between equals the simulator's does, since its evidence is better.
int weightOf(Verdict verdict) {
  if (isFinding(verdict)) return 3;
  if (verdict == Verdict::Undefined) return 2;
  return verdict == Verdict::Match ? 1 : 0;
}

void combine(const Attempt& simulator, const Attempt& gpu, Outcome& outcome) {
  outcome.opinions.push_back(gpu.opinion);
  const bool gpuDecides = weightOf(gpu.verdict()) > weightOf(simulator.verdict());
  outcome.judgement = (gpuDecides ? gpu : simulator).opinion.judgement;
  if (!simulator.judged() || !gpu.judged() || gpu.verdict() == Verdict::CompilerCrash) return;
  // Hardware hides races and stray accesses, and a wrong output only if some schedule does.
  const bool hidden =
      isFinding(simulator.verdict()) && (!simulator.ranToEnd || simulator.rightOnce);
  outcome.disagreement = !hidden && isFinding(simulator.verdict()) != isFinding(gpu.verdict());
}

Judgement firstDifference(const Arguments& first, const Arguments& other) {
  for (size_t position = 0; position < first.size(); ++position) {
    const auto* one = std::get_if<launch::Buffer>(&first[position]);
    if (one == nullptr || first[position] == other[position]) continue;
    const auto& two = std::get<launch::Buffer>(other[position]);
    int64_t cell = 0;
    while (one->bitsAt(cell) == two.bitsAt(cell)) ++cell;
    return {Verdict::Mismatch, "runs-differ",
            fmt::format("cell {} of argument {} is {:#x} in one run and {:#x} in another", cell,
                        position, one->bitsAt(cell), two.bitsAt(cell))};
  }
  return {};
}

}  // namespace

std::string Executors::names() const {
  if (simulator && gpu) return fmt::format("{} and {}", simulator->name(), gpu->name());
  return std::string((simulator ? simulator : gpu)->name());
}

int Executors::newestChip() const {
  return std::max(simulator ? simulator->chip() : 0, gpu ? gpu->chip() : 0);
}

Outcome Executors::run(const Source& code, const launch::Launch& launch, const Check& check,
                       const Conditions& conditions) const {
  Outcome outcome;
  const auto onGpu = [&] {
    if (conditions.gpuMatched) return Attempt{{std::string(gpu->name())}, /*ranToEnd=*/true};
    Attempt result = attempt(*gpu, code, launch, check, outcome, conditions.ptxasLevel);
    for (int tries = 1; tries < conditions.gpuTries && result.verdict() == Verdict::Match; ++tries)
      result = attempt(*gpu, code, launch, check, outcome, conditions.ptxasLevel);
    return result;
  };
  Attempt first = simulator ? attempt(*simulator, code, launch, check, outcome) : onGpu();
  if (Judgement& judgement = first.opinion.judgement;
      judgement.kind == "step-limit" && conditions.rightSteps > stepLimit / kMostStepsForOne) {
    judgement.verdict = Verdict::Unsupported;
    judgement.summary += ", which right code for so long a program may need too";
  }
  if (simulator && first.rightOnce && isFinding(first.verdict()))
    first.opinion.judgement.evidence.emplace_back(
        "schedule", "the output is right if the warps reach their atomics in the opposite order");
  outcome.opinions.push_back(first.opinion);
  outcome.judgement = first.opinion.judgement;
  if (simulator && gpu && !(conditions.spareGpu && first.judged()))
    combine(first, onGpu(), outcome);
  return outcome;
}

Outcome Executors::runUnknown(const Source& code, const launch::Launch& launch,
                              Arguments& result) const {
  result.clear();
  std::optional<Judgement> undecided;
  Outcome outcome = run(code, launch, [&](const Arguments& arguments) {
    if (result.empty()) result = arguments;
    Judgement judgement = firstDifference(result, arguments);
    const auto* loose = std::ranges::find_if(
        kLooseInstructions, [&](std::string_view name) { return code.text.contains(name); });
    if (judgement.verdict == Verdict::Match || loose == std::end(kLooseInstructions))
      return judgement;
    judgement.verdict = Verdict::Unsupported;
    judgement.summary += fmt::format(", which code that holds '{}' may allow", *loose);
    return undecided.emplace(judgement);
  });
  if (undecided && outcome.verdict() == Verdict::Match) outcome.judgement = *undecided;
  return outcome;
}

}  // namespace tilefuzz::triage
