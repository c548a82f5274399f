#include "triage/judge.h"

#include "launch/supply.h"
#include "oracle/compare.h"
#include "oracle/interpreter.h"
#include "process/child.h"
#include "targets/controls.h"
#include "targets/ptxas.h"
#include "triage/stopwatch.h"

namespace tilefuzz::triage {
namespace {

constexpr int kGpuTries = 3;

// An executor calls PTX that it cannot load bad input, but here the input was good. Only ptxas has
// the authority to put that on the compiler.
void reassignBadCode(Judgement& judgement) {
  if (judgement.verdict != Verdict::Undefined) return;
  const bool refused = judgement.summary.starts_with("ptxas");
  // Such as more static shared memory than a chip has, which the program asked for.
  if (refused && judgement.summary.contains(" uses too much ")) {
    judgement.verdict = Verdict::Rejected;
    judgement.kind = "out-of-resources";
    return;
  }
  judgement.verdict = refused ? Verdict::CompilerCrash : Verdict::Unsupported;
  judgement.kind = refused ? "invalid-ptx" : "unreadable-ptx";
}

}  // namespace

Executable executableOf(const targets::Compiled& compiled, const oracle::Expectation& expectation) {
  Executable built{{"PTX", compiled.ptx}, launch::supply(compiled.launch, expectation.inputs)};
  for (size_t position = 0; position < compiled.alignments.size(); ++position)
    if (auto* buffer = std::get_if<launch::Buffer>(&built.launch.arguments[position]))
      buffer->alignment = compiled.alignments[position];
  return built;
}

std::optional<int> ptxasLevelOf(const ir::Kernel& kernel) {
  return targets::parsePtxasLevel(kernel.option(targets::kPtxasLevelOption).value_or(""));
}

ir::Kernel hastened(const ir::Kernel& kernel, const Outcome& failure,
                    const targets::Target& target) {
  const bool compilerHangs =
      failure.opinions.empty() && failure.verdict() == Verdict::CompilerCrash &&
      failure.judgement.kind == process::Ending{process::Ending::Cause::Timeout}.describe();
  return compilerHangs ? targets::withLessTime(kernel, target) : kernel;
}

Case Judge::examine(const ir::Kernel& kernel,
                    const std::optional<Judged<targets::Compiled>>& compiled) {
  Case result = interpret(kernel);
  if (compiled) {
    run(result, *compiled);
  } else if (result.outcome.verdict() == Verdict::Match) {
    const Stopwatch stopwatch;
    const Judged<targets::Compiled> own = compile(result.kernel);
    result.outcome.seconds["compile"] = stopwatch.seconds();
    run(result, own);
  }
  return result;
}

Case Judge::interpret(const ir::Kernel& kernel) const {
  Case result{withOptions(kernel)};
  const Stopwatch stopwatch;
  if (Judged<oracle::Expectation> expectation = oracle::interpret(kernel))
    result.expectation = std::move(*expectation);
  else
    result.outcome.judgement = expectation.error();
  result.outcome.seconds["interpret"] = stopwatch.seconds();
  return result;
}

void Judge::run(Case& interpreted, const Judged<targets::Compiled>& compiled,
                Conditions conditions) const {
  if (interpreted.outcome.verdict() != Verdict::Match) return;
  conditions.ptxasLevel = ptxasLevelOf(interpreted.kernel);
  const Outcome before =
      std::exchange(interpreted.outcome, execute(compiled, interpreted.expectation, conditions));
  for (const auto& [stage, seconds] : before.seconds) interpreted.outcome.seconds[stage] += seconds;
}

Outcome Judge::retry(const Outcome& failure, const ir::Kernel& kernel,
                     const oracle::Expectation& expectation, const targets::PassNames& disabled) {
  const bool simulatorSeesIt =
      failure.opinions.empty() ||
      (executors_.simulator && isFinding(failure.opinions.front().judgement.verdict));
  const bool chancy = !simulatorSeesIt && failure.verdict() == Verdict::Mismatch;
  return judge(
      hastened(kernel, failure, *target_), expectation, disabled,
      {.spareGpu = simulatorSeesIt && !failure.disagreement, .gpuTries = chancy ? kGpuTries : 1});
}

Judged<targets::Compiled> Judge::compile(const ir::Kernel& kernel,
                                         const targets::PassNames& disabled) {
  if (const Result<void> valid = target_->check(kernel.options); !valid)
    return std::unexpected(Judgement{
        Verdict::Undefined, "bad-input", valid.error().message, {}, kernel.launchLocation.line});
  if (const auto problem = ir::findUnsupported(kernel, target_->capabilities()))
    return std::unexpected(Judgement{Verdict::Unsupported, "beyond-target", problem->message});
  return target_->compile(kernel, disabled);
}

Judged<Executable> Judge::build(const ir::Kernel& kernel, const oracle::Expectation& expectation) {
  const Judged<targets::Compiled> compiled = compile(kernel);
  if (!compiled) return std::unexpected(compiled.error());
  return executableOf(*compiled, expectation);
}

Outcome Judge::judge(const ir::Kernel& kernel, const oracle::Expectation& expectation,
                     const targets::PassNames& disabled, Conditions conditions) {
  const Stopwatch stopwatch;
  const Judged<targets::Compiled> compiled = compile(kernel, disabled);
  const double compileSeconds = stopwatch.seconds();
  conditions.ptxasLevel = ptxasLevelOf(kernel);
  Outcome outcome = execute(compiled, expectation, conditions);
  outcome.seconds["compile"] = compileSeconds;
  return outcome;
}

Outcome Judge::execute(const Judged<targets::Compiled>& compiled,
                       const oracle::Expectation& expectation, Conditions conditions) const {
  if (!compiled) return {compiled.error()};
  const Executable built = executableOf(*compiled, expectation);
  const Check check = [&](const auto& actual) { return oracle::compare(expectation, actual); };
  conditions.rightSteps = expectation.steps * compiled->slowdown;
  Outcome outcome = executors_.run(built.code, built.launch, check, conditions);
  outcome.changedBy = compiled->changedBy;
  reassignBadCode(outcome.judgement);
  return outcome;
}

}  // namespace tilefuzz::triage
