#include "campaign/task.h"

#include <llvm/Support/xxhash.h>

#include "campaign/guidance/choice.h"
#include "campaign/pack_format.h"
#include "campaign/wrong_cells.h"
#include "ir/parser.h"
#include "ir/printer.h"
#include "triage/describe.h"
#include "triage/duplicates_isolation.h"
#include "triage/stopwatch.h"

namespace tilefuzz::campaign {
namespace {

using triage::Case;
using triage::Stopwatch;

// For a failure that cannot be repeated here: the build that took a rejected program is gone, or
// the GPU is elsewhere.
constexpr const char* kNoBlame = "unknown";

Judgement unreadable(const Error& error) {
  return {Verdict::Undefined, "bad-input", error.message};
}

Failure failureOf(const Case& failing, const triage::Blame& blame) {
  Judgement judgement = triage::explain(failing.outcome);
  triage::addBlame(judgement, blame);
  return {.signature = triage::signatureOf(failing.outcome, blame),
          .verdict = judgement.verdict,
          .blame = blame.culprit,
          .report = triage::describe(judgement),
          .program = ir::print(failing.kernel),
          .statements = ir::countStatements(failing.kernel),
          .traits = triage::traitsOf(failing)};
}

Failure reproOf(const Case& failing, const triage::Blame& blame, triage::Judge& judge) {
  Failure repro = failureOf(failing, blame);
  repro.cells = wrongCellsOf(judge, failing);
  return repro;
}

// A known bug's cure is the cheapest blame, and shows what else is wrong with the program.
Failure diagnose(const Case& failing, const std::vector<triage::KnownBug>& cures,
                 triage::Judge& judge) {
  // Blame places a crash by the stages that work, and so would place one that never recurs.
  if (failing.outcome.opinions.empty() && judge.compile(failing.kernel))
    return failureOf(failing, {std::string(triage::kUnrepeatable)});
  const auto [bug, remaining] = triage::treat(judge, failing, cures);
  if (remaining) return failureOf(*remaining, triage::locate(judge, *remaining));
  Failure failure = failureOf(failing, bug != nullptr && bug->blames.size() == 1
                                           ? triage::Blame{bug->blames.front()}
                                           : triage::locate(judge, failing));
  if (bug != nullptr) failure.curedBy = bug->name;
  return failure;
}

Tally tallyOf(const Case& tested) {
  Tally tally;
  const ir::Forms forms = ir::formsOf(tested.kernel);
  const triage::Outcome& outcome = tested.outcome;
  // A form that is always refused has not been tested.
  if (outcome.verdict() == Verdict::Match || isFinding(outcome.verdict()))
    for (const ir::Form form : ir::allForms())
      if (forms.contains(form)) tally.add(topic::kForms, form.name());
  for (const std::string& pass : outcome.changedBy) tally.add(topic::kPasses, pass);
  for (const auto& [executor, judgement] : outcome.opinions)
    tally.add(topic::kOpinions, fmt::format("{} {}", executor, nameOf(judgement.verdict)));
  if (outcome.disagreement)
    tally.add(topic::kDisagreements, std::string(nameOf(outcome.verdict())));
  if (!outcome.proof.empty()) tally.add(topic::kProofs, outcome.proof);
  for (const auto& [stage, seconds] : outcome.seconds) tally.addTime(stage, seconds);
  return tally;
}

// `blamed` is asked only about a finding.
Answer account(const Case& tested, std::string_view text, const std::function<Failure()>& blamed) {
  Answer result{.judgement = tested.outcome.judgement,
                .hash = llvm::xxh3_64bits(text),
                .tally = tallyOf(tested)};
  const Verdict verdict = tested.outcome.verdict();
  if (verdict != Verdict::Match) result.program = ir::print(tested.kernel);
  if (verdict == Verdict::Rejected) result.failure = failureOf(tested, {kNoBlame});
  if (isFinding(verdict)) {
    const Stopwatch blaming;
    result.failure = blamed();
    result.tally.addTime("blame", blaming.seconds());
  }
  return result;
}

// The text is what gets judged, so that every verdict holds for the file that a user is given.
Source sourceOf(const Search& search, const Specimen& chosen) {
  return {fmt::format("program {}", search.position), chosen.program};
}

std::variant<Draft, Answer> answer(const Search& search, triage::Judge& judge) {
  const Stopwatch generating;
  Specimen chosen = choose(search, judge);
  Result<ir::Kernel> kernel = ir::parse(sourceOf(search, chosen));
  if (!kernel) return Answer{.judgement = unreadable(kernel.error()), .program = chosen.program};
  return Draft{search, std::move(chosen), std::move(*kernel), generating.seconds()};
}

Answer answer(const Build& build, triage::Judge& judge) {
  const auto* search = std::get_if<Search>(&build.program);
  const Source source = search != nullptr ? sourceOf(*search, choose(*search, judge))
                                          : std::get<Source>(build.program);
  const Result<ir::Kernel> parsed = ir::parse(source);
  if (!parsed) return {unreadable(parsed.error())};
  PackedCode entry{source.name, judge.withOptions(*parsed)};
  entry.compiled = judge.compile(entry.kernel);
  return {.judgement = entry.compiled ? Judgement{} : entry.compiled.error(),
          .line = writeEntry(entry)};
}

Answer answer(const Trial& trial, triage::Judge& judge) {
  const PackedCode entry = readCode(trial.line).value();
  const Case tested = judge.examine(entry.kernel, entry.compiled);
  return {.judgement = triage::explain(tested.outcome),
          .tally = tallyOf(tested),
          .name = entry.name,
          .line = writeEntry(PackedVerdict{entry.name, tested.kernel, tested.outcome})};
}

Answer answer(const Import& import, triage::Judge& judge) {
  const PackedVerdict entry = readVerdict(import.line).value();
  const Case there{entry.kernel, {}, entry.outcome};
  Answer result = account(there, ir::print(entry.kernel), [&] {
    const Case here = judge.examine(entry.kernel);
    if (isFinding(here.outcome.verdict())) return diagnose(here, import.cures, judge);
    return failureOf(there,
                     {std::string(entry.outcome.disagreement ? triage::kExecutors : kNoBlame)});
  });
  result.name = entry.name;
  return result;
}

Answer answer(const Revisit& revisit, triage::Judge& judge) {
  const Result<ir::Kernel> kernel = ir::parse({"repro", revisit.program});
  if (!kernel) return {unreadable(kernel.error())};
  const Case tested = judge.examine(*kernel);
  const Judgement& judgement = tested.outcome.judgement;
  if (judgement.verdict == Verdict::Rejected) return {judgement, failureOf(tested, {kNoBlame})};
  if (!isFinding(judgement.verdict)) return {judgement};
  if (revisit.reduceSeconds <= 0)
    return {judgement, reproOf(tested, triage::blame(judge, tested), judge)};

  const Stopwatch reducing;
  const reducer::Options options{
      .shouldStop = [&] { return reducing.seconds() > revisit.reduceSeconds; }};
  const triage::Shrunk shrunk =
      triage::isolate(judge, triage::shrink(judge, tested, options), options);
  Failure failure = reproOf(shrunk.failure, shrunk.blame, judge);
  failure.reduced = true;
  failure.queries = shrunk.queries;
  failure.seconds = reducing.seconds();
  if (shrunk.stopped)
    failure.report += triage::describeEvidence("note", "'tilefuzz reduce' may shrink it further");
  return {judgement, failure};
}

Answer answer(const Picture& picture, triage::Judge& judge) {
  Answer result{{picture.failure.verdict}, picture.failure};
  if (picture.failure.verdict != Verdict::Mismatch) return result;
  if (const Result<ir::Kernel> kernel = ir::parse({"repro", picture.failure.program}))
    result.failure->cells = wrongCellsOf(judge, judge.examine(*kernel));
  return result;
}

}  // namespace

uint64_t programSeed(uint64_t nightSeed, int64_t position) {
  return llvm::xxh3_64bits(fmt::format("{} {}", nightSeed, position));
}

generator::Test testAt(uint64_t nightSeed, int64_t position, const targets::Target& target,
                       int newestChip) {
  const uint64_t seed = programSeed(nightSeed, position);
  generator::Test test = generator::generateTest(seed, target.capabilities());
  test.kernel = targets::withOptions(std::move(test.kernel),
                                     targets::drawOptions(target.optionTable(), seed, newestChip));
  return test;
}

ir::Kernel programAt(uint64_t nightSeed, int64_t position, const targets::Target& target,
                     int newestChip) {
  return testAt(nightSeed, position, target, newestChip).kernel;
}

std::variant<Draft, Answer> begin(const Task& task, triage::Judge& judge) {
  return std::visit(
      [&](const auto& kind) -> std::variant<Draft, Answer> { return answer(kind, judge); }, task);
}

Answer finish(const Draft& draft, const Case& tested, triage::Judge& judge) {
  Answer result = account(tested, draft.chosen.program,
                          [&] { return diagnose(tested, draft.search.cures, judge); });
  result.tally.addTime("generate", draft.seconds);
  if (draft.search.advice) result.specimen = draft.chosen;
  return result;
}

}  // namespace tilefuzz::campaign
