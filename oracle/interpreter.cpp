#include "oracle/interpreter.h"

#include "oracle/inputs.h"
#include "oracle/machine.h"

namespace tilefuzz::oracle {
namespace {

// Each cell takes some 50 bytes here.
constexpr int64_t kMaxCells = int64_t{1} << 25;

int64_t countCells(const ir::Kernel& kernel) {
  int64_t cells = 0;
  for (const ir::Parameter& parameter : kernel.parameters)
    if (parameter.isBuffer()) cells += ir::geometryOf(kernel, parameter).span();
  return cells;
}

Judged<Expectation> runToEnd(Machine& machine, const std::vector<launch::Argument>& inputs) {
  try {
    machine.run(inputs);
    return machine.answer(inputs);
  } catch (const Violation& violation) {
    return std::unexpected(machine.explain(violation));
  }
}

}  // namespace

Judged<Expectation> interpret(const ir::Kernel& kernel, const Options& options) {
  if (const int64_t cells = countCells(kernel); cells > kMaxCells)
    return std::unexpected(Judgement{
        Verdict::Unsupported, "too-large",
        fmt::format("the buffers have {} cells, and the interpreter takes {}", cells, kMaxCells)});
  Result<std::vector<launch::Argument>> inputs = makeArguments(kernel);
  if (!inputs)
    return std::unexpected(
        Judgement{Verdict::Undefined, std::string(kind::kBadInput), inputs.error().message});

  Machine first(kernel, options, nullptr);
  Judged<Expectation> result = runToEnd(first, *inputs);
  if (first.atomics().usedContendedResult() &&
      (result || result.error().kind != kind::kStepLimit)) {
    // What failed in one order of atomics is undefined, but a misused ticket may be the cause.
    const Census census = first.atomics().takeCensus();
    const Options plain = {options.stepLimit, options.culprit};
    Machine second(kernel, plain, &census);
    Judged<Expectation> informed = runToEnd(second, *inputs);
    if (result || !informed) result = std::move(informed);
  }
  if (result) result->inputs = std::move(*inputs);
  return result;
}

}  // namespace tilefuzz::oracle
