#include "triage/compare/regression.h"

#include <fmt/format.h>

#include <algorithm>

#include "triage/describe.h"
#include "triage/jury.h"

namespace tilefuzz::triage::compare {
namespace {

using targets::PassNames;

struct Reading {
  Comparison comparison;
  std::array<Verdict, 2> verdicts;
  bool samePtx = false;
};

// Both compilers, in this process.
class Scales {
 public:
  static Result<Scales> make(const Plan& plan) {
    Result<Side> base = Side::make(plan.base);
    Result<Side> head = base ? Side::make(plan.head) : std::unexpected(base.error());
    if (!head) return std::unexpected(head.error());
    return Scales(std::move(*base), std::move(*head), Gauge(plan.instruments));
  }

  void narrowTo(Measure measure) { gauge_.narrowTo(measure); }

  // Those that both sides have.
  [[nodiscard]] PassNames passes() const {
    PassNames common = head_.target().passes();
    const PassNames others = base_.target().passes();
    std::erase_if(common, [&](const auto& pass) { return std::ranges::count(others, pass) == 0; });
    return common;
  }

  Result<Reading> weigh(const Subject& subject, const PassNames& disabled = {}) {
    const Judged<Build> base = base_.build(subject, disabled);
    if (!base) return failure("the base gives {}", headline(base.error()));
    const Judged<Build> head = head_.build(subject, disabled);
    if (!head) return failure("the head gives {}", headline(head.error()));
    return Reading{gauge_.measure(*base, *head, /*thorough=*/false),
                   {base->judgement.verdict, head->judgement.verdict},
                   base->executable.code.text == head->executable.code.text};
  }

  bool isWorse(const Subject& subject, const PassNames& disabled) {
    const Result<Reading> reading = weigh(subject, disabled);
    return reading && !reading->comparison.regressions().empty();
  }

 private:
  Scales(Side base, Side head, Gauge gauge)
      : base_(std::move(base)), head_(std::move(head)), gauge_(std::move(gauge)) {}

  Side base_;
  Side head_;
  Gauge gauge_;
};

// LLVM stays on for as long as a tile pass may be at fault, since the cost of code that it has not
// optimised says little.
std::string firstWorsePass(Scales& scales, const Subject& subject) {
  PassNames passes = scales.passes();
  // They come last, and are moved to the front.
  const size_t ofLlvm = std::ranges::count_if(passes, isOfLlvm);
  std::ranges::rotate(passes, passes.end() - ofLlvm);
  size_t least = 0;
  size_t most = passes.size();
  const auto isWorseWith = [&](size_t kept) {
    return scales.isWorse(subject, {passes.begin() + kept, passes.end()});
  };
  if (isWorseWith(ofLlvm))
    most = ofLlvm;
  else
    least = ofLlvm + 1;
  if (least > most) return std::string(kUnrepeatable);
  while (least < most) {
    const size_t kept = (least + most) / 2;
    if (isWorseWith(kept))
      most = kept;
    else
      least = kept + 1;
  }
  return least == 0 ? std::string(kBackEnd) : passes[least - 1];
}

Result<Subject> definedSubject(const ir::Kernel& kernel) {
  Judged<Subject> subject = subjectOf(kernel);
  if (!subject) return failure("its verdict is {}", headline(subject.error()));
  return std::move(*subject);
}

std::string describeAll(const Comparison& comparison, const Instruments& instruments) {
  if (comparison.sameCode) return "both sides make the same code";
  std::vector<std::string> parts;
  parts.reserve(kMeasures.size());
  for (const Change& change : comparison.changes) parts.push_back(describe(change));
  for (const auto* reasons : {&comparison.unmeasured, &instruments.missing})
    for (const auto& [measure, reason] : *reasons)
      parts.push_back(fmt::format("{} is not measured: {}", infoOf(measure).name, reason));
  return fmt::format("no measure is worse by enough:\n  {}", fmt::join(parts, "\n  "));
}

}  // namespace

Result<Regression> findRegression(const Plan& plan, const ir::Kernel& kernel) {
  const Result<Subject> subject = definedSubject(kernel);
  Result<Scales> scales = subject ? Scales::make(plan) : std::unexpected(subject.error());
  const Result<Reading> reading =
      scales ? scales->weigh(*subject) : std::unexpected(scales.error());
  if (!reading) return std::unexpected(reading.error());
  const std::vector<Change> worse = reading->comparison.regressions();
  if (worse.empty()) return failure("{}", describeAll(reading->comparison, plan.instruments));
  if (reading->samePtx) return Regression{kernel, worse.front(), std::string(kAssembler)};
  scales->narrowTo(worse.front().measure);
  return Regression{kernel, worse.front(), firstWorsePass(*scales, *subject)};
}

Result<ShrunkRegression> shrink(Plan plan, const Regression& regression, reducer::Options options) {
  plan.instruments.criteria.measures = {regression.change.measure};
  if (regression.change.measure == Measure::Time) options.width = 1;
  const Result<Subject> subject = definedSubject(regression.kernel);
  if (subject && !subject->hasAnswer)
    return failure("it is too large to interpret, so no smaller program could be checked");
  Result<Scales> scales = subject ? Scales::make(plan) : std::unexpected(subject.error());
  const Result<Reading> original =
      scales ? scales->weigh(*subject) : std::unexpected(scales.error());
  if (!original) return std::unexpected(original.error());

  const PassNames culprit = {regression.blame};
  const bool needsCulprit = std::ranges::count(scales->passes(), regression.blame) > 0 &&
                            !scales->isWorse(*subject, culprit);
  const auto holds = [&](Scales& on, const reducer::Candidate& candidate) {
    const Subject smaller{candidate.kernel, candidate.expectation};
    const Result<Reading> reading = on.weigh(smaller);
    return reading && reading->verdicts == original->verdicts &&
           !reading->comparison.regressions().empty() &&
           !(needsCulprit && on.isWorse(smaller, culprit));
  };
  Jury jury([&](const auto& candidate) { return holds(*scales, candidate); },
            [&]() -> Result<reducer::Predicate> {
              Result<Scales> made = Scales::make(plan);
              if (!made) return std::unexpected(made.error());
              return [&holds, own = std::make_shared<Scales>(std::move(*made))](const auto& one) {
                return holds(*own, one);
              };
            });
  const reducer::Reduction reduction = reducer::reduceInRounds(
      regression.kernel, [&](auto round) { return jury.firstYes(round); }, options);

  // A time that was barely worse may not be so again.
  const Result<Regression> last = findRegression(plan, reduction.kernel);
  return ShrunkRegression{last.value_or(regression), jury.asked()};
}

}  // namespace tilefuzz::triage::compare
