// Deletes one barrier or wait at a time from compiled programs, and counts who notices: the
// simulator, the GPU with delays, or compute-sanitizer's racecheck.
//
//   barrier_deletions [KERNELS]
//
// It fails if the simulator misses a deletion that another flags, unless the GPU's output stays
// right and the simulator does report a race once one of its excuses is taken away.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>

#include "compiler/compiler.h"
#include "executor/gpu/assembler.h"
#include "executor/gpu/device_process.h"
#include "executor/gpu/sanitizer.h"
#include "executor/gpu/toolkit.h"
#include "executor/sim/simulator.h"
#include "generator/generator.h"
#include "oracle/compare.h"
#include "process/parallel.h"
#include "ptx/parser.h"
#include "ptx/printer.h"

namespace tilefuzz {
namespace {

namespace gpu = executor::gpu;

enum Stage : uint8_t { Simulator, DelayedGpu, Racecheck, Ptxas };
constexpr std::array kStageNames = {"simulator", "delayed GPU", "racecheck", "ptxas, for both"};

// One kernel, whole or with one deletion, and what each judge said of it.
struct Variant {
  std::string name;     // Of its entry: it tells the seed, and the line of `compile --emit ptx`.
  std::string deleted;  // Empty for the whole kernel, which nobody should flag.
  std::array<Judgement, 3> judgements;
  std::string excuse;  // Why the simulator let a race pass, if it saw one.

  [[nodiscard]] bool flaggedBy(Stage judge) const { return isFinding(judgements[judge].verdict); }
};

struct Tally {
  std::vector<Variant> variants;
  std::array<double, kStageNames.size()> seconds{};
};

struct Program {
  uint64_t seed;
  oracle::Expectation expectation;
  launch::Launch launch;
  ptx::Module module;
};

const std::vector<ptx::Statement>& bodyOf(const ptx::Module& module) {
  return *module.entries().front()->body;
}

// The module with its entry renamed, and without the statement at `position`.
std::string edit(ptx::Module module, const std::string& name, std::optional<size_t> position) {
  for (ptx::Item& item : module.items) {
    auto* entry = std::get_if<ptx::Function>(&item);
    if (entry == nullptr || !entry->isEntry) continue;
    entry->name = name;
    if (position) entry->body->erase(entry->body->begin() + *position);
  }
  return ptx::print(module);
}

bool synchronises(const ptx::Statement& statement) {
  const auto* instruction = std::get_if<ptx::Instruction>(&statement);
  return instruction != nullptr &&
         (instruction->opcode == "bar" || instruction->opcode == "barrier" ||
          instruction->has("wait_group") || instruction->has("wait_all"));
}

// The first of the seeds `first`, `first + step` and so on whose code has something to delete.
Program findProgram(uint64_t first, uint64_t step) {
  for (uint64_t seed = first;; seed += step) {
    generator::Test test = generator::generateTest(seed);
    Judged<compiler::Compiled> compiled = compiler::compile(test.kernel, {});
    if (!compiled) continue;
    ptx::Module module = ptx::parse({"PTX", compiled->ptx}).value();
    if (std::ranges::none_of(bodyOf(module), synchronises)) continue;
    launch::Launch launch = compiled->launch;
    launch.arguments = test.expectation.inputs;
    return {seed, std::move(test.expectation), std::move(launch), std::move(module)};
  }
}

std::string findExcuse(const Source& code, const launch::Launch& launch) {
  const std::pair<const char*, executor::SimulatorOptions> excuses[] = {
      {"a racing read that is never used", {.excusesUnusedReads = false}},
      {"writes of the same value", {.excusesSameValues = false}},
      {"both unused and of the same value",
       {.excusesUnusedReads = false, .excusesSameValues = false}}};
  for (const auto& [excuse, without] : excuses) {
    const Judged<executor::Runs> runs = executor::makeSimulator(without)->run(code, launch);
    if (!runs && runs.error().verdict == Verdict::Race) return excuse;
  }
  return "";
}

Judgement judge(const Program& program, const Judged<executor::Runs>& runs) {
  if (!runs) return runs.error();
  for (const auto& run : *runs)
    if (Judgement judgement = oracle::compare(program.expectation, run);
        isFinding(judgement.verdict))
      return judgement;
  return {};
}

class Worker {
 public:
  Worker()
      : device_(gpu::DeviceProcess::start(options_).value()),
        assembler_{gpu::findTool(options_.ptxas).value(), device_.chip()} {}

  void add(const Program& program) {
    const std::vector<ptx::Statement>& body = bodyOf(program.module);
    addVariant(program, std::nullopt);
    for (size_t position = 0; position < body.size(); ++position)
      if (synchronises(body[position])) addVariant(program, position);
  }

  Tally finish() && {
    // A fault ends a batch, and the rest make up the next.
    while (!jobs_.empty()) {
      const auto result =
          timed(Racecheck, [&] { return gpu::runSanitizer(options_, "racecheck", jobs_); });
      if (!result) break;
      const size_t started = std::min(result->jobsFinished + 1, jobs_.size());
      for (size_t i = 0; i < started; ++i) takeReport(jobs_[i].launch.entry, *result, i);
      jobs_.erase(jobs_.begin(), jobs_.begin() + started);
    }
    return std::move(tally_);
  }

 private:
  template <class Work>
  std::invoke_result_t<Work> timed(Stage stage, Work work) {
    const auto start = process::Clock::now();
    auto result = work();
    tally_.seconds[stage] += std::chrono::duration<double>(process::Clock::now() - start).count();
    return result;
  }

  void addVariant(const Program& program, std::optional<size_t> position) {
    Variant variant{.name = fmt::format("seed{}", program.seed)};
    if (position) {
      const auto& deleted = std::get<ptx::Instruction>(bodyOf(program.module)[*position]);
      variant.name += fmt::format("_line{}", deleted.location.line);
      variant.deleted = deleted.mnemonic();
    }
    const Source code{variant.name, edit(program.module, variant.name, position)};
    launch::Launch launch = program.launch;
    launch.entry = variant.name;

    auto& [simulated, delayed, checked] = variant.judgements;
    simulated = judge(program, timed(Simulator, [&] { return simulator_->run(code, launch); }));
    if (simulated.verdict == Verdict::Match) variant.excuse = findExcuse(code, launch);

    checked = {Verdict::Unsupported, "not-run"};
    auto job = timed(Ptxas, [&] { return assembler_.prepare(code, launch, options_.delayedRuns); });
    delayed =
        job ? judge(program, timed(DelayedGpu, [&] { return device_.run(*job); })) : job.error();
    if (job) {
      job->variants.resize(1);
      jobs_.push_back(std::move(*job));
    }
    tally_.variants.push_back(std::move(variant));
  }

  void takeReport(const std::string& name, const gpu::Sanitized& result, size_t index) {
    Judgement& judgement =
        std::ranges::find(tally_.variants, name, &Variant::name)->judgements[Racecheck];
    if (index < result.jobsFinished) judgement = {};
    for (const std::string& report : result.reports)
      if (report.contains(name + "+0x")) judgement = {Verdict::Race, "hazard", report};
  }

  gpu::Options options_{.timeout = std::chrono::seconds(1)};
  gpu::DeviceProcess device_;
  gpu::Assembler assembler_;
  std::unique_ptr<executor::Executor> simulator_ = executor::makeSimulator();
  std::vector<gpu::Job> jobs_;
  Tally tally_;
};

void printTable(const Tally& total) {
  const auto count = [&](auto test) { return std::ranges::count_if(total.variants, test); };
  std::map<std::string, int> deleted;
  for (const Variant& variant : total.variants) ++deleted[variant.deleted];
  for (const auto& [mnemonic, times] : deleted)
    fmt::print("{:6} {}\n", times, mnemonic.empty() ? "kernels" : "deletions of " + mnemonic);

  constexpr const char* kRow = "{:16}{:>19}{:>23}{:>12}{:>16}\n";
  fmt::print("\n");
  fmt::print(kRow, "", "deletions flagged", "whole kernels flagged", "not judged",
             "worker seconds");
  for (const Stage stage : {Simulator, DelayedGpu, Racecheck})
    fmt::print(
        kRow, kStageNames[stage],
        count([&](auto& each) { return each.flaggedBy(stage) && !each.deleted.empty(); }),
        count([&](auto& each) { return each.flaggedBy(stage) && each.deleted.empty(); }),
        count([&](auto& each) { return each.judgements[stage].verdict > Verdict::CompilerCrash; }),
        fmt::format("{:.1f}", total.seconds[stage]));
  fmt::print(kRow, kStageNames[Ptxas], "", "", "", fmt::format("{:.1f}", total.seconds[Ptxas]));
}

// A whole kernel that is flagged shows a bug in the compiler or in the judge. Racecheck alone flags
// harmless races too.
void printSurprises(const Tally& total) {
  for (const Variant& variant : total.variants)
    for (const Stage stage : {Simulator, DelayedGpu}) {
      const Judgement& judgement = variant.judgements[stage];
      if (judgement.verdict != Verdict::Match &&
          (variant.deleted.empty() || !variant.flaggedBy(stage)))
        fmt::print("{}: {} says {}: {}\n", variant.name, kStageNames[stage],
                   nameOf(judgement.verdict), judgement.summary);
    }
}

// Explains what only the others flag, and gives the number of those that have no excuse.
int explainMisses(const Tally& total) {
  std::map<std::string, int> excused;
  int missed = 0;
  fmt::print("\n");
  for (const Variant& variant : total.variants) {
    if (variant.deleted.empty() || variant.flaggedBy(Simulator)) continue;
    // A race that changes the GPU's output has no excuse.
    const Stage other = variant.flaggedBy(DelayedGpu) ? DelayedGpu : Racecheck;
    if (!variant.flaggedBy(other)) continue;
    if (other == Racecheck && !variant.excuse.empty()) {
      ++excused[variant.excuse];
    } else {
      ++missed;
      fmt::print("missed {}: {} says {}\n", variant.name, kStageNames[other],
                 variant.judgements[other].summary);
    }
  }
  for (const auto& [kind, times] : excused)
    fmt::print("{:6} flagged by racecheck alone, and excused: {}\n", times, kind);
  fmt::print("{:6} missed by the simulator\n", missed);
  return missed;
}

Result<Tally> measure(int kernels) {
  if (kernels <= 0) return failure("usage: barrier_deletions [KERNELS]");
  const gpu::Probe machine = gpu::probe();
  if (!machine.driver) return std::unexpected(machine.driver.error());
  if (!machine.ptxas) return std::unexpected(machine.ptxas.error());
  if (!machine.sanitizer) return std::unexpected(machine.sanitizer.error());
  const auto shares = process::onEachCore<Tally>(kernels, [&](const std::vector<size_t>& hand) {
    Worker worker;
    for (const size_t first : hand) worker.add(findProgram(first, kernels));
    return std::move(worker).finish();
  });
  if (!shares) return std::unexpected(shares.error());
  Tally total;
  for (const Tally& share : *shares) {
    total.variants.insert(total.variants.end(), share.variants.begin(), share.variants.end());
    for (size_t i = 0; i < total.seconds.size(); ++i) total.seconds[i] += share.seconds[i];
  }
  return total;
}

}  // namespace
}  // namespace tilefuzz

// NOLINTNEXTLINE(bugprone-exception-escape): only a broken invariant throws.
int main(int argc, char** argv) {
  if (auto status = tilefuzz::executor::gpu::replayIfAsked(argc, argv)) return *status;
  const auto total = tilefuzz::measure(argc > 1 ? std::strtol(argv[1], nullptr, 10) : 500);
  if (!total) {
    fmt::print(stderr, "{}\n", total.error().message);
    return 2;
  }
  tilefuzz::printTable(*total);
  tilefuzz::printSurprises(*total);
  return tilefuzz::explainMisses(*total) > 0 ? 1 : 0;
}
