#include "triage/compare/side.h"

#include "launch/supply.h"
#include "oracle/inputs.h"
#include "oracle/interpreter.h"
#include "targets/ptxas.h"

namespace tilefuzz::triage::compare {
namespace {

// The kernels most worth timing would keep the interpreter busy for minutes.
constexpr int64_t kMostSteps = 50'000'000;

}  // namespace

Judged<Subject> subjectOf(const ir::Kernel& kernel) {
  Judged<oracle::Expectation> answer = oracle::interpret(kernel, {.stepLimit = kMostSteps});
  if (answer) return Subject{kernel, std::move(*answer)};
  if (answer.error().verdict == Verdict::Undefined && answer.error().kind != "step-limit")
    return std::unexpected(answer.error());
  Result<std::vector<launch::Argument>> inputs = oracle::makeArguments(kernel);
  if (!inputs)
    return std::unexpected(Judgement{Verdict::Undefined, "bad-input", inputs.error().message});
  return Subject{kernel, {std::move(*inputs)}, /*hasAnswer=*/false};
}

Result<Side> Side::make(const Setup& setup) {
  Setup simulated = setup;
  simulated.executor = ExecutorChoice::Sim;
  Result<Judge> judge = makeJudge(simulated);
  if (!judge) return std::unexpected(judge.error());
  return Side(std::move(*judge), setup.gpu.ptxas);
}

Judged<Build> Side::build(const Subject& subject, const targets::PassNames& disabled) {
  const ir::Kernel kernel = judge_.withOptions(subject.kernel);
  const Judged<targets::Compiled> compiled = judge_.compile(kernel, disabled);
  if (!compiled) return std::unexpected(compiled.error());
  Build result{
      {{"PTX", compiled->ptx}, launch::supply(compiled->launch, subject.expectation.inputs)},
      {Verdict::Unsupported, "too-large", "the program is too large to interpret"},
      ptxas_,
      targets::parsePtxasLevel(kernel.option(targets::kPtxasLevelOption).value_or("")),
      targets::chipOf(kernel)};
  if (subject.hasAnswer) result.judgement = judge_.examine(kernel, compiled).outcome.judgement;
  return result;
}

}  // namespace tilefuzz::triage::compare
