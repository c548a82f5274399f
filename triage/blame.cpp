#include "triage/blame.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>

namespace tilefuzz::triage {
namespace {

using targets::PassNames;

// An outside optimiser. It makes the most of any slip before it, and is seldom wrong itself.
constexpr std::string_view kLlvm = "llvm";

bool failsWithout(Judge& judge, const Case& failure, const PassNames& disabled) {
  return goesWrongLike(judge.retry(failure.outcome, failure.kernel, failure.expectation, disabled),
                       failure.outcome);
}

std::string firstWrongPass(Judge& judge, const Case& failure) {
  if (failure.outcome.disagreement) return std::string(kExecutors);
  if (failure.outcome.judgement.kind.starts_with(kAssembler)) return std::string(kAssembler);
  if (llvm::StringRef kind = failure.outcome.judgement.kind;
      failure.outcome.verdict() == Verdict::CompilerCrash && kind.consume_front("in ") &&
      kind.contains(": "))
    return kind.split(": ").first.str();
  const PassNames passes = judge.target().passes();
  // The fewest passes, from the first on, with which it fails. Beyond all of them it never does.
  size_t least = 0;
  size_t most = passes.size() + 1;
  while (least < most) {
    const size_t kept = (least + most) / 2;
    if (failsWithout(judge, failure, {passes.begin() + kept, passes.end()}))
      most = kept;
    else
      least = kept + 1;
  }
  if (least == 0) return std::string(kBackEnd);
  return least > passes.size() ? std::string(kUnrepeatable) : passes[least - 1];
}

Blame withAccomplices(Judge& judge, const Case& failure, const std::string& firstWrong) {
  Blame result{firstWrong};
  const PassNames passes = judge.target().passes();
  const auto last = std::ranges::find(passes, result.culprit);
  if (last == passes.end()) return result;

  PassNames disabled(last + 1, passes.end());
  for (auto pass = passes.begin(); pass != last; ++pass) {
    disabled.push_back(*pass);
    if (failsWithout(judge, failure, disabled)) continue;
    disabled.pop_back();
    result.accomplices.push_back(*pass);
  }
  if (result.culprit == kLlvm && !result.accomplices.empty() &&
      isWrongCode(failure.outcome.verdict()))
    std::swap(result.culprit, result.accomplices.back());
  return result;
}

}  // namespace

std::string locate(Judge& judge, const Case& failure) {
  const std::string firstWrong = firstWrongPass(judge, failure);
  return firstWrong == kLlvm ? withAccomplices(judge, failure, firstWrong).culprit : firstWrong;
}

Blame blame(Judge& judge, const Case& failure) {
  return withAccomplices(judge, failure, firstWrongPass(judge, failure));
}

std::optional<PassEffect> effectOf(Judge& judge, const Case& failure, const std::string& pass) {
  const PassNames passes = judge.target().passes();
  const auto position = std::ranges::find(passes, pass);
  if (position == passes.end()) return std::nullopt;
  const auto codeWith = [&](const PassNames& only, targets::Stage stage) {
    const Judged<std::string> code = judge.target().emit(failure.kernel, stage, only);
    return code ? *code
                : fmt::format("{}: {}\n", nameOf(code.error().verdict), code.error().summary);
  };
  PassEffect effect;
  // A late pass leaves its mark only on a late stage.
  for (const auto stage : {targets::Stage::Tile, targets::Stage::Llvm, targets::Stage::Ptx})
    if (effect.without == effect.with)
      effect = {codeWith({passes.begin(), position}, stage),
                codeWith({passes.begin(), position + 1}, stage)};
  return effect;
}

std::string signatureOf(const Outcome& failure, const std::string& culprit) {
  const std::array vague = {kLlvm, kBackEnd, kExecutors, kAssembler, kUnrepeatable};
  const Verdict verdict = failure.verdict();
  if (isWrongCode(verdict) && std::ranges::count(vague, culprit) == 0) return culprit;
  return fmt::format("{} {} {}", culprit, nameOf(verdict),
                     verdict == Verdict::Mismatch ? "" : failure.judgement.kind);
}

}  // namespace tilefuzz::triage
