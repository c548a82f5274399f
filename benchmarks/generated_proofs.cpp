// Proves generated pipelines of the built-in compiler, and holds each verdict to the simulator.
// Every second one is compiled with one of the pipeliner's faults, each in turn.
//
//   generated_proofs [PIPELINES [FIRST_SEED]]
//
// It fails if `prove` would call a program proved that the simulator flags, or if a race that the
// prover is sure of does not replay.
#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <map>

#include "compiler/compiler.h"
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

// It is far cheaper than a whole compilation, and most programs have no pipeline.
bool getsPipelined(const ir::Kernel& kernel) {
  if (!contains(kernel.body,
                [](const ir::Node& node) { return node.hint(ir::HintKind::Stages) > 1; }))
    return false;
  const Judged<ir::Kernel> lowered = compiler::runPasses(kernel, {}, {{"pipeline-loops"}});
  return lowered &&
         contains(lowered->body, [](const ir::Node& node) { return node.is(ir::Op::AsyncCopy); });
}

// What became of the prover's own verdict. Those in capitals are failures.
std::string classify(const triage::ProvedProgram& program) {
  const Judgement& proof = program.proof->judgement;
  const Verdict run = program.tested.outcome.verdict();
  if (proof.verdict == Verdict::Proved) {
    if (!isFinding(run)) return "proved";
    if (conclude(program).judgement.verdict == Verdict::Proved) return "PROVED, BUT FLAGGED";
    return fmt::format("no race, but the run shows {}", program.tested.outcome.judgement.kind);
  }
  const bool replays = program.replay && program.replay->confirms();
  if (proof.verdict != Verdict::Race)
    return fmt::format("{}{}", proof.kind, replays || isFinding(run) ? ", flagged" : "");
  if (replays) return "race, replayed";
  return program.replay->tested.outcome.verdict() == Verdict::Match ? "RACE, NOT REPLAYED"
                                                                    : "race, undefined there";
}

int measure(int pipelines, uint64_t seed) {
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
    const std::string fault = done % 2 == 0 ? "no fault" : faults[done / 2 % faults.size()];
    if (!judges.contains(fault)) {
      triage::Setup setup{.executor = triage::ExecutorChoice::Sim};
      if (done % 2 != 0) setup.faults = {fault};
      judges.emplace(fault, makeJudge(setup).value());
    }
    const triage::ProvedProgram program = proveProgram(
        judges.at(fault), ir::parse({"program", ir::print(generated)}).value(), solver);
    if (!program.proof) continue;
    ++done;
    const std::string name = classify(program);
    ++counts[fault][name];
    failures += std::isupper(name.front()) != 0 ? 1 : 0;
    if (name != "proved" && name != "race, replayed")
      fmt::print("seed {}, {}: {}: {}\n", seed, fault, name, program.proof->judgement.summary);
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
                           argc > 2 ? std::stoull(argv[2]) : 0);
} catch (const std::exception& error) {
  std::fprintf(stderr, "generated_proofs: %s\n", error.what());
  return 2;
}
