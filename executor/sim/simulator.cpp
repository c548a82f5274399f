#include "executor/sim/simulator.h"

#include <fmt/core.h>

#include "executor/sim/decode/decode.h"
#include "executor/sim/machine/grid.h"
#include "executor/sim/unfuse.h"
#include "launch/supply.h"
#include "ptx/binding.h"

namespace tilefuzz::executor {
namespace {

Judged<void> checkSize(const sim::Program& program, const launch::Launch& launch) {
  const auto tooLarge = [](std::string summary) {
    return std::unexpected(Judgement{Verdict::Unsupported, "too-large", std::move(summary)});
  };
  if (launch.grid.count() > sim::kMaxBlocks)
    return tooLarge(fmt::format("the simulator runs at most {} blocks", sim::kMaxBlocks));
  int64_t bytes = 0;
  for (const sim::StaticVariable& variable : program.globalVariables) bytes += variable.bytes;
  for (const launch::Argument& argument : launch.arguments)
    if (const auto* buffer = std::get_if<launch::Buffer>(&argument))
      bytes += std::ssize(buffer->bytes);
  if (bytes > sim::kMaxGlobalBytes) {
    return tooLarge(fmt::format("the simulator holds at most {} MiB of global memory",
                                sim::kMaxGlobalBytes >> 20));
  }
  return {};
}

class Simulator final : public Executor {
 public:
  explicit Simulator(const SimulatorOptions& options) : options_(options) {}

  [[nodiscard]] std::string_view name() const override { return "sim"; }

  [[nodiscard]] Judged<Runs> run(const Source& code, const launch::Launch& launch) override {
    const Judged<ptx::Binding> binding = ptx::bindLaunch(code, launch);
    if (!binding) return std::unexpected(binding.error());
    const Judged<sim::Program> program = sim::decode(code, *binding->module, *binding->entry);
    if (!program) return std::unexpected(program.error());
    for (const launch::Binding& each : launch::bindingsOf(launch))
      if (std::holds_alternative<launch::TensorMap>(each))
        return std::unexpected(Judgement{Verdict::Unsupported, "tensor-map",
                                         "the kernel takes a tensor map, which needs a GPU"});
    if (const Judged<void> fits = checkSize(*program, launch); !fits)
      return std::unexpected(fits.error());
    Judged<Runs> outcome = simulateInBothOrders(*program, *binding, launch);
    if (!outcome && outcome.error().verdict == Verdict::Race && options_.excusesSameValues &&
        isCleanUnfused(code, *binding, launch))
      outcome = std::unexpected(
          Judgement{Verdict::Unsupported, "fused-rounding",
                    "threads race with values that differ only by the rounding of an fma"});
    // Few launches need more than one block at a time, and those need very many.
    workspace_.blocks.resize(std::min<size_t>(workspace_.blocks.size(), 1));
    return outcome;
  }

 private:
  bool isCleanUnfused(const Source& code, ptx::Binding binding, const launch::Launch& launch) {
    std::optional<ptx::Module> module = sim::unfused(*binding.module);
    if (!module) return false;
    const std::string entry = binding.entry->name;
    binding.module = std::make_shared<const ptx::Module>(std::move(*module));
    binding.entry = binding.module->findDefinition(entry);
    const Judged<sim::Program> program = sim::decode(code, *binding.module, *binding.entry);
    return program && simulateInBothOrders(*program, binding, launch);
  }

  Judged<Runs> simulateInBothOrders(const sim::Program& program, const ptx::Binding& binding,
                                    const launch::Launch& launch) {
    Judged<Runs> outcome = simulate(program, binding, launch, /*lastWarpFirst=*/false);
    // In that order each thread draws its own number from a counter, which can hide a race on the
    // cell that the number picks. Thread 0 also wins every swap that the others should not make.
    if (!outcome || !program.hasAtomicResult || launch.block.count() <= sim::kLanes) return outcome;
    Judged<Runs> other = simulate(program, binding, launch, /*lastWarpFirst=*/true);
    if (!other) return other;
    outcome->push_back(std::move(other->front()));
    return outcome;
  }

  // Repeats the launch until a pass learns nothing that could change its verdict.
  Judged<Runs> simulate(const sim::Program& program, const ptx::Binding& binding,
                        const launch::Launch& launch, bool lastWarpFirst) {
    sim::Hindsight hindsight;
    for (;;) {
      const size_t knownLoops = hindsight.retryLoops.size();
      sim::Grid grid(program, binding, launch, options_, hindsight, workspace_);
      grid.lastWarpFirst = lastWarpFirst;
      grid.run();
      const std::optional<Judgement>& finding = grid.reporter.finding();
      const bool mayBeExcused = finding && hindsight.retryLoops.size() > knownLoops;
      const bool mayHideRace = grid.races.lateWrites().size() > hindsight.lateWrites.size() &&
                               !(finding && finding->verdict == Verdict::Race);
      if (!mayBeExcused && !mayHideRace) {
        if (finding) return std::unexpected(*finding);
        return Runs{grid.arguments()};
      }
      hindsight.lateWrites = std::move(grid.races.lateWrites());
    }
  }

  SimulatorOptions options_;
  sim::Workspace workspace_;
};

}  // namespace

std::unique_ptr<Executor> makeSimulator(const SimulatorOptions& options) {
  return std::make_unique<Simulator>(options);
}

}  // namespace tilefuzz::executor
