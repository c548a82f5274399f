// Proves generated pipelines of the built-in compiler, and holds each verdict to the simulator.
// Every second one is compiled with one of the pipeliner's faults, each in turn.
//
//   generated_proofs [PIPELINES [FIRST_SEED [FOLDER]]]
//
// It lists the programs with neither a proof nor a replayed race, and writes them to the folder.
// It fails if the simulator flags a program that the prover itself proved, or if a race that the
// prover is sure of does not replay. What was proved in spite of a fault also runs on other
// scalars.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "compiler/compiler.h"
#include "diagnostic/file.h"
#include "generator/generator.h"
#include "ir/parser.h"
#include "ir/printer.h"
#include "ir/rewrite.h"
#include "triage/describe.h"
#include "triage/proofs.h"
#include "triage/setup.h"

namespace tilefuzz {
namespace {

using Counts = std::map<std::string, int>;

constexpr const char* kNoFault = "no fault";
constexpr const char* kNotReplayed = "RACE, NOT REPLAYED";

// It is far cheaper than a whole compilation, and most programs have no pipeline.
bool getsPipelined(const ir::Kernel& kernel) {
  if (!contains(kernel.body,
                [](const ir::Node& node) { return node.hint(ir::HintKind::Stages) > 1; }))
    return false;
  const Judged<ir::Kernel> lowered = compiler::runPasses(kernel, {}, {{"pipeline-loops"}});
  return lowered &&
         contains(lowered->body, [](const ir::Node& node) { return node.is(ir::Op::AsyncCopy); });
}

// A wrong value alone is the oracle's finding, and needs no race.
bool isFlagged(Verdict verdict) { return isFinding(verdict) && verdict != Verdict::Mismatch; }

// Gives each integer parameter in turn a few small values, which changes the trip counts.
bool isFlaggedElsewhere(triage::Judge& judge, const ir::Kernel& kernel) {
  for (size_t position = 0; position < kernel.parameters.size(); ++position) {
    const ir::Type& type = kernel.parameters[position].variable.type();
    if (!type.isScalar() || isFloat(type.element)) continue;
    for (const Integer value : {0, 1, 3, 6}) {
      ir::Kernel changed = kernel;
      changed.parameters[position].initializer.numbers.front() = value;
      const Result<ir::Kernel> parsed = ir::parse({"changed", ir::print(changed)});
      if (parsed && isFlagged(judge.examine(*parsed).outcome.verdict())) return true;
    }
  }
  return false;
}

// The simulator excuses a race whose values are never used, or are equal, unless it is told not to.
bool racesHarmlessly(const std::string& fault, const ir::Kernel& kernel) {
  triage::Setup setup{.faults = {fault}, .executor = triage::ExecutorChoice::Sim};
  setup.simulator.excusesUnusedReads = setup.simulator.excusesSameValues = false;
  return makeJudge(setup).value().examine(kernel).outcome.judgement.kind == "missing-wait";
}

// What became of the prover's own verdict. Those in capitals are failures.
std::string classify(const triage::ProvedProgram& program) {
  const Judgement& proof = program.proof->judgement;
  const Verdict run = program.tested.outcome.verdict();
  if (proof.verdict == Verdict::Proved) {
    if (isFlagged(run)) return "PROVED, BUT FLAGGED";
    return run == Verdict::Mismatch ? "no race, but a mismatch" : "proved";
  }
  const bool replays = program.replay && program.replay->confirms();
  if (proof.verdict != Verdict::Race)
    return fmt::format("{}{}", proof.kind, replays || isFinding(run) ? ", flagged" : "");
  if (replays) return "race, replayed";
  return program.replay->tested.outcome.verdict() == Verdict::Match ? kNotReplayed
                                                                    : "race, undefined there";
}

int measure(int pipelines, uint64_t seed, const std::string& folder) {
  std::vector<std::string> faults;
  for (const compiler::FaultInfo& fault : compiler::allFaults())
    if (fault.pass == "pipeline-loops") faults.emplace_back(fault.name);
  std::map<std::string, triage::Judge> judges;
  std::map<std::string, Counts> counts;
  prover::Solver solver;
  int failures = 0;
  for (int done = 0; done < pipelines; ++seed) {
    const ir::Kernel generated = generator::generate(seed);
    if (!getsPipelined(generated)) continue;
    const std::string fault = done % 2 == 0 ? kNoFault : faults[done / 2 % faults.size()];
    if (!judges.contains(fault)) {
      triage::Setup setup{.executor = triage::ExecutorChoice::Sim};
      if (done % 2 != 0) setup.faults = {fault};
      judges.emplace(fault, makeJudge(setup).value());
    }
    const triage::ProvedProgram program = proveProgram(
        judges.at(fault), ir::parse({"program", ir::print(generated)}).value(), solver);
    if (!program.proof) continue;
    ++done;
    std::string name = classify(program);
    if (name == "proved" && fault != kNoFault &&
        isFlaggedElsewhere(judges.at(fault), program.tested.kernel))
      name = "PROVED, BUT FLAGGED ON OTHER SCALARS";
    if (name == kNotReplayed && fault != kNoFault &&
        racesHarmlessly(fault, program.replay->tested.kernel))
      name = "race, replayed on values that do not matter";
    ++counts[fault][name];
    failures += std::isupper(name.front()) != 0 ? 1 : 0;
    if (name == "proved" || name == "race, replayed") continue;
    fmt::print("seed {}, {}: {}: {}\n", seed, fault, name, program.proof->judgement.summary);
    std::fflush(stdout);
    if (!folder.empty())
      writeFile(fmt::format("{}/{}.tile", folder, seed), ir::print(generated)).value();
  }
  for (const auto& [fault, names] : counts) {
    fmt::print("{}\n", fault);
    for (const auto& [name, count] : names) fmt::print("  {:5} {}\n", count, name);
  }
  return failures == 0 ? 0 : 1;
}

}  // namespace
}  // namespace tilefuzz

int main(int argc, char** argv) try {
  return tilefuzz::measure(argc > 1 ? std::stoi(argv[1]) : 2000,
                           argc > 2 ? std::stoull(argv[2]) : 0, argc > 3 ? argv[3] : "");
} catch (const std::exception& error) {
  std::fprintf(stderr, "generated_proofs: %s\n", error.what());
  return 2;
}
