#include "triage/export/lowered.h"

#include <fmt/format.h>

#include "targets/controls.h"
#include "triage/diff.h"
#include "triage/export/launchers.h"
#include "triage/export/markers.h"
#include "triage/export/quoting.h"
#include "triage/export/subject.h"

namespace tilefuzz::triage {
namespace {

using targets::Stage;

std::string lowering(const ir::Kernel& kernel, const std::string& name) {
  const int chip = targets::chipOf(kernel);
  return fmt::format(
      R"(    target = tilelang.tvm.target.Target({{"kind": "cuda", "arch": "sm_{}{}"}})
    with tilelang.tvm.transform.PassContext(opt_level=3, config={}), target:
        code = tilelang.lower({}, target=target).kernel_source
)",
      chip, chip >= 90 ? "a" : "", passConfigsOf(kernel), name);
}

}  // namespace

std::optional<std::string> codeWithoutCulprit(Subject& subject) {
  const Case& failure = subject.failure;
  const std::string& culprit = subject.blame.culprit;
  targets::Target& target = subject.judge.target();
  targets::PassNames others = target.passes();
  if (std::erase(others, culprit) == 0) return std::nullopt;
  // Some passes are switched off by spelling the kernel another way. Its code then says nothing of
  // how a fix would look, unless the spelling only adds lines, such as barriers.
  const Judged<std::string> usual = target.emit(failure.kernel, Stage::Source, {});
  const Judged<std::string> other = target.emit(
      targets::withDisabled(failure.kernel, target.name(), {culprit}), Stage::Source, {});
  if (!usual || !other || diffLines(*usual, *other).contains("\n-")) return std::nullopt;
  const Outcome cured =
      subject.judge.retry(failure.outcome, failure.kernel, failure.expectation, {culprit});
  const Judged<std::string> code = target.emit(failure.kernel, Stage::Tile, others);
  return cured.verdict() == Verdict::Match && code ? std::optional(*code) : std::nullopt;
}

Result<std::string> testOfLoweredCode(Subject& subject, const std::string& name,
                                      const std::optional<std::string>& withoutCulprit) {
  const ir::Kernel& kernel = subject.failure.kernel;
  const std::string head = "def test_lowered_code():\n";
  const Judged<std::string> wrong = subject.judge.target().emit(kernel, Stage::Tile, {});
  if (!wrong) return head + lowering(kernel, name) + "    assert \"__global__\" in code\n";

  std::vector<Sample> samples;
  if (subject.good)
    if (const auto code = subject.good->judge.target().emit(kernel, Stage::Tile, {}))
      samples.push_back({"from " + compilerName(subject.good->setup, subject.good->judge), *code});
  if (withoutCulprit) samples.push_back({"without " + subject.blame.culprit, *withoutCulprit});
  if (samples.empty())
    return failure(
        "no right code is known to tell the wrong code from; name a release with --good");
  const std::optional<Marker> marker = findMarker(Syntax::Cuda, *wrong, samples);
  if (!marker) return failure("the CUDA is like that {}", samples.front().origin);
  return head + lowering(kernel, name) + commented("    #", marker->account) +
         fmt::format("    assert code.count({}) {} {}, code\n", stringLiteral(marker->text),
                     marker->isSurplus() ? "<=" : ">=", marker->limit);
}

}  // namespace tilefuzz::triage
