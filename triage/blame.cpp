#include "triage/blame.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <utility>

namespace tilefuzz::triage {
namespace {

using targets::PassNames;

Query without(const Case& failure, PassNames disabled) {
  return {failure.kernel, failure.expectation, {std::move(disabled)}};
}

bool fails(Bench& bench, const Case& failure, const Query& query) {
  return goesWrongLike(bench.retry(failure.outcome, query), failure.outcome);
}

// Where the compiler died, if that can be told without switching passes off.
std::optional<std::string> placeOfCrash(targets::Target& target, const Case& failure) {
  llvm::StringRef kind = failure.outcome.judgement.kind;
  if (kind.starts_with(kAssembler)) return std::string(kAssembler);
  if (failure.outcome.verdict() != Verdict::CompilerCrash) return std::nullopt;
  if (kind.consume_front("in ") && kind.contains(": ")) return kind.split(": ").first.str();
  if (failure.outcome.opinions.empty() && std::ranges::count(target.passes(), kCodeGenerator) > 0 &&
      target.emit(hastened(failure.kernel, failure.outcome, target), targets::Stage::Llvm,
                  std::nullopt))
    return std::string(kCodeGenerator);
  return std::nullopt;
}

std::string firstWrongPass(Bench& bench, const Case& failure) {
  const PassNames passes = bench.judge().target().passes();
  std::vector<Query> keeping;
  for (size_t kept = 0; kept <= passes.size(); ++kept)
    keeping.push_back(without(failure, {passes.begin() + kept, passes.end()}));
  bench.foresee(failure.outcome, keeping);
  // The fewest passes, from the first on, with which it fails. Beyond all of them it never does.
  size_t least = 0;
  size_t most = keeping.size();
  while (least < most) {
    const size_t kept = (least + most) / 2;
    if (fails(bench, failure, keeping[kept]))
      most = kept;
    else
      least = kept + 1;
  }
  if (least == 0) return std::string(kBackEnd);
  return least > passes.size() ? std::string(kUnrepeatable) : passes[least - 1];
}

Blame firstSuspect(Bench& bench, const Case& failure) {
  if (auto place = placeOfCrash(bench.judge().target(), failure)) return {std::move(*place)};
  Blame result;
  if (onlyGpuObjects(failure.outcome)) result.levels = tryPtxasLevels(bench, failure);
  if (result.levels.convict() && !result.levels.vouched) {
    // A race among few threads is steady too, and is far more common than a bug of ptxas.
    result.culprit = firstWrongPass(bench, failure);
    result.levels.steady = result.culprit == kBackEnd;
    if (!result.levels.steady) return result;
  }
  if (result.levels.convict())
    result.culprit = kAssembler;
  else if (result.levels.vouched)
    result.culprit = result.levels.wrong.empty() ? kUnrepeatable : kExecutors;
  else if (failure.outcome.disagreement)
    result.culprit = kExecutors;
  else
    result.culprit = firstWrongPass(bench, failure);
  return result;
}

Blame withAccomplices(Bench& bench, const Case& failure, Blame result) {
  const PassNames passes = bench.judge().target().passes();
  const auto last = std::ranges::find(passes, result.culprit);
  if (last == passes.end()) return result;

  PassNames disabled(last + 1, passes.end());
  for (auto pass = passes.begin(); pass != last; ++pass) {
    // What comes next, for as long as no pass turns out to be needed.
    std::vector<Query> next;
    PassNames more = disabled;
    for (auto later = pass; later != last; ++later) {
      more.push_back(*later);
      next.push_back(without(failure, more));
    }
    bench.foresee(failure.outcome, next);
    (fails(bench, failure, next.front()) ? disabled : result.accomplices).push_back(*pass);
  }
  // LLVM makes the most of any slip before it, and is seldom wrong itself.
  const auto own =
      std::ranges::find_if_not(result.accomplices.rbegin(), result.accomplices.rend(), isOfLlvm);
  if (isOfLlvm(result.culprit) && own != result.accomplices.rend() &&
      isWrongCode(failure.outcome.verdict())) {
    std::string culprit = *own;
    std::erase(result.accomplices, culprit);
    result.accomplices.push_back(std::exchange(result.culprit, std::move(culprit)));
  }
  return result;
}

}  // namespace

Blame locate(Judge& judge, const Case& failure) {
  Bench bench(judge);
  const Blame suspect = firstSuspect(bench, failure);
  return isOfLlvm(suspect.culprit) ? withAccomplices(bench, failure, suspect) : suspect;
}

Blame blame(Bench& bench, const Case& failure) {
  return withAccomplices(bench, failure, firstSuspect(bench, failure));
}

Blame blame(Judge& judge, const Case& failure) {
  Bench bench(judge);
  return blame(bench, failure);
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

std::string signatureOf(const Outcome& failure, const Blame& blame) {
  const std::array vague = {kLlvm, kCodeGenerator, kBackEnd, kExecutors, kAssembler, kUnrepeatable};
  const Verdict verdict = failure.verdict();
  if (isWrongCode(verdict) && std::ranges::count(vague, blame.culprit) == 0) return blame.culprit;
  const std::string level =
      blame.levels.convict() ? fmt::format(" -O{}", blame.levels.wrong.front()) : "";
  return fmt::format("{}{} {} {}", blame.culprit, level, nameOf(verdict),
                     verdict == Verdict::Mismatch ? "" : failure.judgement.kind);
}

}  // namespace tilefuzz::triage
