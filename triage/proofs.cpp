#include "triage/proofs.h"

#include <algorithm>

#include "ir/encoding.h"
#include "ir/parser.h"
#include "ir/printer.h"
#include "ir/rewrite.h"
#include "prover/tile/reader.h"
#include "prover/ttgir/reader.h"
#include "triage/bench.h"
#include "triage/describe.h"
#include "triage/stopwatch.h"

namespace tilefuzz::triage {
namespace {

using prover::Proof;
using prover::Witness;

// From the position of a scalar among the parameters of the code to that in the program.
using Positions = std::map<size_t, size_t>;

Positions positionsIn(const targets::Compiled& compiled, const ir::Kernel& kernel) {
  Positions positions;
  const auto& bindings = compiled.launch.bindings;
  for (size_t at = 0; at < (bindings ? bindings->size() : kernel.parameters.size()); ++at) {
    const launch::Binding binding = bindings ? (*bindings)[at] : launch::ArgumentAt{at};
    const auto* argument = std::get_if<launch::ArgumentAt>(&binding);
    if (argument == nullptr) continue;
    const ir::Type& type = kernel.parameters[argument->position].variable.type();
    if (type.isScalar() && !isFloat(type.element)) positions[at] = argument->position;
  }
  return positions;
}

Integer valueOf(const ir::Parameter& scalar) {
  return std::get<Integer>(scalar.initializer.numbers.front());
}

// The built-in compiler reads the program as printed, so its lines are those of that text.
std::map<int, int> ownLinesOf(const ir::Kernel& kernel) {
  const auto linesIn = [](const ir::Kernel& each) {
    std::vector<int> lines;
    ir::visit(each, [&](const ir::Node& node) { lines.push_back(node.location().line); });
    return lines;
  };
  const std::vector<int> own = linesIn(kernel);
  const std::vector<int> printed = linesIn(ir::parse({"program", ir::print(kernel)}).value());
  std::map<int, int> lines;
  for (size_t at = 0; at < std::min(own.size(), printed.size()); ++at)
    if (printed[at] > 0 && own[at] > 0) lines.try_emplace(printed[at], own[at]);
  return lines;
}

Proof proveCode(const targets::Compiled& compiled, const ir::Kernel& kernel, prover::Solver& solver,
                const prover::Options& options) {
  if (!compiled.ttgir.empty()) {
    const Result<Proof> proof = proveTtgir({"TTGIR", compiled.ttgir}, solver, options);
    return proof ? *proof : Proof{{Verdict::Unsupported, "malformed", proof.error().message}};
  }
  Judged<prover::Model> model =
      prover::tile::read(ir::decode(compiled.encodedPipeline), ownLinesOf(kernel));
  return model ? prove(std::move(*model), solver, options) : Proof{model.error()};
}

// The changed program goes through its text, which checks it as it would a user's file.
Case replay(Judge& judge, const Case& own, const Witness& witness, const Positions& positions) {
  ir::Kernel changed = own.kernel;
  bool differs = false;
  for (const auto& [name, position, value] : witness.settings) {
    if (!position || !positions.contains(*position)) continue;
    ir::Parameter& parameter = changed.parameters[positions.at(*position)];
    differs = differs || valueOf(parameter) != value;
    parameter.initializer.numbers.front() = value;
  }
  if (!differs) return own;
  Result<ir::Kernel> parsed = ir::parse({"replay", ir::print(changed)});
  if (!parsed)
    return {
        changed, {}, {{Verdict::Undefined, "bad-input", "its parameters do not fit each other"}}};
  parsed->folder = own.kernel.folder;
  return judge.examine(*parsed);
}

int weightOf(Verdict verdict) {
  return verdict == Verdict::Race ? 2 : verdict == Verdict::Proved ? 0 : 1;
}

// As campaigns count it.
std::string labelOf(const ProvedProgram& program) {
  const Judgement& judgement = program.proof->judgement;
  if (judgement.verdict == Verdict::Proved) return "proved";
  if (program.replay && program.replay->confirms()) return "replayed";
  return judgement.verdict == Verdict::Race ? "not replayed" : "unsupported " + judgement.kind;
}

ProvedProgram proveCase(Judge& judge, Case tested, const Judged<targets::Compiled>& compiled,
                        prover::Solver& solver, bool wantsQuery) {
  ProvedProgram result{std::move(tested)};
  const ir::Kernel& kernel = result.tested.kernel;
  Outcome& outcome = result.tested.outcome;
  if (!compiled || outcome.verdict() == Verdict::Undefined ||
      (compiled->ttgir.empty() && compiled->encodedPipeline.empty()))
    return result;

  const Stopwatch proving;
  const Positions positions = positionsIn(*compiled, kernel);
  prover::Options options{.wantsQuery = wantsQuery};
  for (const auto& [position, own] : positions)
    options.given[position] = valueOf(kernel.parameters[own]);
  result.proof = proveCode(*compiled, kernel, solver, options);
  for (const Witness& witness : result.proof->witnesses) {
    Replay next{witness, replay(judge, result.tested, witness, positions)};
    const bool refutes = witness.isCertain() && next.tested.outcome.verdict() == Verdict::Match;
    if (!result.replay || next.confirms() || refutes) result.replay = std::move(next);
    if (result.replay->confirms()) break;
  }
  outcome.seconds["prove"] = proving.seconds();
  outcome.proof = labelOf(result);
  return result;
}

}  // namespace

Result<Proof> proveTtgir(const Source& source, prover::Solver& solver,
                         const prover::Options& options) {
  Result<std::vector<Judged<prover::Model>>> models = prover::ttgir::read(source);
  if (!models) return std::unexpected(models.error());
  std::optional<Proof> worst;
  for (Judged<prover::Model>& model : *models) {
    Proof proof = model ? prove(std::move(*model), solver, options) : Proof{model.error()};
    const auto rank = [](const Proof& each) {
      return std::pair(weightOf(each.judgement.verdict), !each.digest.empty());
    };
    if (!worst || rank(proof) > rank(*worst)) worst = std::move(proof);
  }
  return std::move(*worst);
}

ProvedProgram proveProgram(Judge& judge, const ir::Kernel& kernel, prover::Solver& solver,
                           bool wantsQuery) {
  const Stopwatch compiling;
  const Judged<targets::Compiled> compiled = judge.compile(judge.withOptions(kernel));
  const double compileSeconds = compiling.seconds();
  Case tested = judge.examine(kernel, compiled);
  tested.outcome.seconds["compile"] = compileSeconds;
  return proveCase(judge, std::move(tested), compiled, solver, wantsQuery);
}

Conclusion conclude(const ProvedProgram& program) {
  const Outcome& own = program.tested.outcome;
  const std::optional<Replay>& replay = program.replay;
  if (replay && replay->confirms()) {
    const Judgement seen = explain(replay->tested.outcome);
    Judgement judgement = replay->witness.judgement;
    if (judgement.verdict == Verdict::Race) {
      judgement.evidence.emplace_back("replay", headline(seen));
      return {judgement, &replay->witness};
    }
    // The prover only had a doubt, so the simulator's account stands.
    Conclusion conclusion{seen};
    std::ranges::copy_if(judgement.evidence, std::back_inserter(conclusion.judgement.evidence),
                         [](const auto& line) { return line.first == "with"; });
    conclusion.judgement.evidence.emplace_back("prover", judgement.summary);
    return conclusion;
  }
  if (isFinding(own.verdict()) || (!program.proof && own.opinions.empty())) return {explain(own)};
  if (!program.proof) return {{Verdict::Proved, "race-free", "no operation is asynchronous"}};

  Judgement judgement = program.proof->judgement;
  if (judgement.verdict != Verdict::Race) return {judgement};
  judgement = replay->witness.judgement;
  if (replay->tested.outcome.verdict() != Verdict::Match) {
    judgement.evidence.emplace_back("replay", headline(replay->tested.outcome.judgement));
    return {judgement, &replay->witness};
  }
  judgement.verdict = Verdict::Unsupported;
  judgement.kind = "harmless-witness";
  judgement.summary += ", but the simulator sees no harm in it";
  return {judgement};
}

Case proveExamined(Judge& judge, Case tested, const Judged<targets::Compiled>& compiled) {
  // Like Z3 itself, its cache serves the whole process.
  static prover::Solver solver;
  ProvedProgram program =
      proveCase(judge, std::move(tested), compiled, solver, /*wantsQuery=*/false);
  Outcome& own = program.tested.outcome;
  if (isFinding(own.verdict()) || !program.replay) return std::move(program.tested);
  if (program.replay->confirms()) {
    Case& found = program.replay->tested;
    found.outcome.proof = own.proof;
    found.outcome.seconds = own.seconds;
    return std::move(found);
  }
  // A campaign keeps examples of each kind that it did not judge, and these deserve a look. That a
  // GPU gave the right answer says little about a race.
  if (opinionOf(own, "sim") != Verdict::Match && program.proof->judgement.verdict == Verdict::Race)
    own.judgement = {Verdict::Unsupported, "unreplayed-race",
                     "no executor can confirm that " + program.proof->judgement.summary};
  return std::move(program.tested);
}

}  // namespace tilefuzz::triage
