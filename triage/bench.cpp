#include "triage/bench.h"

#include "targets/ptxas.h"

namespace tilefuzz::triage {

ir::Kernel Query::program() const {
  if (!variation.ptxasLevel) return kernel;
  return targets::withOptions(
      kernel, {{std::string(targets::kPtxasLevelOption), std::to_string(*variation.ptxasLevel)}});
}

Case Bench::examine(const ir::Kernel& kernel, int gpuTries) {
  Case tested = judge_.examine(kernel);
  while (--gpuTries > 0 && judge_.executors().gpu && tested.outcome.verdict() == Verdict::Match)
    tested = judge_.examine(kernel);
  return tested;
}

Outcome Bench::retry(const Outcome& failure, const Query& query) {
  return judge_.retry(failure, query.program(), query.expectation, query.variation.disabled);
}

std::optional<Verdict> opinionOf(const Outcome& outcome, std::string_view executor) {
  for (const Opinion& opinion : outcome.opinions)
    if (opinion.executor == executor) return opinion.judgement.verdict;
  return std::nullopt;
}

bool onlyGpuObjects(const Outcome& outcome) {
  return isWrongCode(opinionOf(outcome, "gpu").value_or(Verdict::Match)) &&
         !isFinding(opinionOf(outcome, "sim").value_or(Verdict::Match));
}

}  // namespace tilefuzz::triage
