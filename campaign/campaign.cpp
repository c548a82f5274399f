#include "campaign/campaign.h"

#include <llvm/Support/Threading.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <cmath>
#include <deque>

#include "campaign/abort.h"
#include "campaign/folder.h"
#include "campaign/pack_format.h"
#include "campaign/pool.h"
#include "campaign/store.h"
#include "diagnostic/file.h"
#include "triage/describe.h"
#include "triage/stopwatch.h"

namespace tilefuzz::campaign {
namespace {

using namespace std::chrono_literals;

constexpr auto kTick = 50ms;
constexpr double kCommitSeconds = 0.5;
constexpr double kLongestReductionSeconds = 300;
// How long after the end of the search a new finding may still be reduced.
constexpr double kGraceSeconds = 30;

// What the workers will find when they set up.
struct Survey {
  triage::Setup setup;  // With no choice left open.
  targets::Identity target;
  targets::PassNames passes;
  std::string executors;
  int newestChip = 0;
  std::string origin;  // Of verdicts from elsewhere.

  // A night goes on only while this stays the same.
  [[nodiscard]] std::string describeSetup() const {
    std::string text = executors + origin;
    for (const std::string& fault : setup.faults) text += "; fault " + fault;
    for (const auto& [key, value] : setup.options) text += fmt::format("; {} = {}", key, value);
    return text;
  }
};

Survey survey(const Plan& plan) {
  const triage::Judge judge = orAbort(plan.makeJudge(plan.setup));
  Survey result{plan.setup, judge.target().identify(), judge.target().passes(),
                judge.executors().names(), judge.executors().newestChip()};
  if (plan.verdicts) {
    ArchiveReader reader(*plan.verdicts);
    result.executors = readManifest(reader, Cargo::Verdicts).executors;
    result.origin =
        fmt::format("; verdicts {:016x}", llvm::xxh3_64bits(orAbort(readFile(*plan.verdicts))));
  }
  using enum triage::ExecutorChoice;
  if (judge.executors().simulator) result.setup.executor = judge.executors().gpu ? Both : Sim;
  return result;
}

// Old findings are replayed first. After that, a worker reduces a sample if one waits, and else
// searches on.
class Campaign {
 public:
  Campaign(const Plan& plan, const Observer& observer)
      : plan_(plan),
        observer_(observer),
        survey_(survey(plan)),
        folder_(plan.folder),
        store_(folder_.storePath(), survey_.target, survey_.describeSetup(), plan.seed),
        pool_(plan.jobs, [this](int worker) {
          triage::Setup setup = survey_.setup;
          setup.gpu.device = worker;
          return plan_.makeJudge(setup);
        }) {
    if (plan.verdicts) std::ignore = verdicts_.emplace(*plan.verdicts).next();
  }

  Summary run() {
    checkpoint();
    while (!interrupted()) {
      if (searchIsOver()) pool_.cancelInessential();
      while (pool_.hasRoom() && startJob()) {
      }
      if (pool_.busy() == 0) break;
      pool_.collect(process::after(kTick));
      if (stopwatch_.seconds() - summary_.seconds > kCommitSeconds) checkpoint();
    }
    summary_.interrupted = interrupted();
    summary_.distinctPrograms = store_.distinctPrograms();
    checkpoint(/*finished=*/!summary_.interrupted);
    if (summary_.interrupted) showUnreduced();
    for (const Finding& finding : summary_.findings) folder_.writeOthers(finding);
    return summary_;
  }

 private:
  [[nodiscard]] bool interrupted() const {
    return observer_.interrupted && observer_.interrupted();
  }
  [[nodiscard]] double nightSeconds() const { return earlierSeconds_ + stopwatch_.seconds(); }
  [[nodiscard]] double secondsLeft() const {
    return plan_.seconds.value_or(HUGE_VAL) - stopwatch_.seconds();
  }
  [[nodiscard]] int64_t findingsLeft() const {
    return plan_.maxFindings.value_or(INT64_MAX) - summary_.news();
  }
  [[nodiscard]] bool searchIsOver() const { return secondsLeft() <= 0 || findingsLeft() <= 0; }

  void checkpoint(bool finished = false) {
    store_.commit(nightSeconds(), finished);
    summary_.night = store_.night();
    summary_.seconds = stopwatch_.seconds();
    summary_.tally = store_.tally();
    summary_.findings = store_.findings();
    summary_.unreduced = reducing_ + std::ranges::count(samples_, false, &Sample::repeat);
    if (observer_.onProgress) observer_.onProgress(summary_);
  }

  bool startJob() {
    if (!toReplay_.empty()) return startReplay();
    // Reductions under way may be all the findings that were asked for.
    if (replaying_ > 0 || reducing_ >= findingsLeft()) return false;
    if (searchIsOver()) std::erase_if(samples_, [](const Sample& sample) { return sample.repeat; });
    if (!samples_.empty()) return startReduction();
    return !searchIsOver() && startSearch();
  }

  bool startReplay() {
    const Finding finding = toReplay_.back();
    toReplay_.pop_back();
    ++replaying_;
    pool_.start({Revisit{finding.repro.program},
                 [this, finding](const Answer& answer) { replayed(finding, answer); },
                 /*essential=*/true});
    return true;
  }

  bool startReduction() {
    const Sample sample = samples_.front();
    samples_.pop_front();
    if (!sample.repeat) ++reducing_;
    if (!plan_.reduce && sample.night == store_.night().number) {
      reduced(sample, {.failure = sample.failure});
      return true;
    }
    const double seconds = std::clamp(secondsLeft() + kGraceSeconds, 1.0, kLongestReductionSeconds);
    pool_.start({Revisit{sample.failure.program, plan_.reduce ? seconds : 0},
                 [this, sample](const Answer& answer) { reduced(sample, answer); },
                 /*essential=*/!sample.repeat});
    return true;
  }

  bool startSearch() {
    for (; next_ < std::ssize(recorded_) && recorded_[next_]; ++next_)
      if (verdicts_) std::ignore = verdicts_->next();
    if (next_ >= plan_.count.value_or(INT64_MAX)) return false;
    Task task = Search{store_.night().seed, next_, survey_.newestChip};
    if (verdicts_) {
      std::optional<std::string> line = verdicts_->next();
      if (!line) return false;
      task = Import{std::move(*line)};
    }
    pool_.start({std::move(task), [this, position = next_++](Answer answer) {
                   searched(position, std::move(answer));
                 }});
    return true;
  }

  void replayed(Finding finding, const Answer& answer) {
    --replaying_;
    const Verdict verdict = answer.judgement.verdict;
    if (answer.failure && answer.failure->signature == finding.repro.signature) {
      if (finding.state == State::Fixed) finding.state = State::Returned;
      finding.repro.verdict = verdict;
      finding.repro.report = answer.failure->report;
      folder_.write(finding, plan_.setup);
    } else if (isFinding(verdict)) {
      finding.state = State::Fixed;
      addFailure(*answer.failure, std::nullopt);
    } else if (verdict == Verdict::Match) {
      finding.state = State::Fixed;
    }
    store_.save(finding);
    checkpoint();
  }

  void searched(int64_t position, Answer answer) {
    const Verdict verdict = answer.judgement.verdict;
    addVerdict(answer.tally, answer.judgement);
    for (const auto& [reason, count] : answer.tally.counts(topic::kUnjudged))
      if (store_.tally().count(topic::kUnjudged, reason) == 0)
        keepExample(reason, position, answer);
    store_.addProgram(position, verdict, answer.hash, answer.tally);
    if (answer.failure &&
        (isFinding(verdict) || store_.matchedOnEarlierNight(position, answer.hash)))
      addFailure(*answer.failure, Sighting{position, nightSeconds()});
  }

  void keepExample(const std::string& reason, int64_t position, const Answer& answer) {
    Judgement judgement = answer.judgement;
    judgement.evidence.emplace_back(
        "from", verdicts_ ? answer.name
                          : fmt::format("tilefuzz gen --seed {} --index {} --target {}",
                                        store_.night().seed, position, plan_.setup.target));
    folder_.writeUnjudged(reason, triage::describe(judgement), answer.program);
  }

  void addFailure(const Failure& failure, std::optional<Sighting> sighting) {
    std::optional<Sample> sample = store_.addFailure(failure, sighting);
    if (!sample) return;
    samples_.insert(sample->repeat ? samples_.end() : samples_.begin(), std::move(*sample));
    checkpoint();
  }

  void reduced(const Sample& sample, const Answer& answer) {
    if (!sample.repeat) --reducing_;
    // A failure that does not repeat is still a finding, unless the compiler may have changed.
    const bool fresh = !sample.repeat && sample.night == store_.night().number;
    const bool repeated = answer.failure && (isFinding(answer.failure->verdict) ||
                                             answer.failure->verdict == sample.failure.verdict);
    std::optional<std::string> finding;
    if (repeated) {
      finding = file(*answer.failure, sample);
    } else if (fresh) {
      Failure failure = sample.failure;
      failure.report += triage::describeEvidence(
          "note", "not reduced, since a second run gave " + triage::headline(answer.judgement));
      finding = file(failure, sample);
    }
    store_.settle(sample, finding);
    checkpoint();
    // An interrupted run may have shown the sample under a blame that its repro does not bear out.
    const std::string shown = idOf(sample.failure);
    if (findingWith(shown) == nullptr) folder_.remove(shown);
  }

  // Reports each failure that awaits reduction as a finding. The store still has it as a sample.
  void showUnreduced() {
    for (const Sample& sample : store_.pendingSamples()) {
      std::optional<Finding> finding =
          sample.repeat ? std::nullopt : improvedBy(sample.failure, sample);
      if (!finding) continue;
      store_.countSightings(*finding);
      folder_.write(*finding, plan_.setup);
      std::erase_if(summary_.findings, [&](const Finding& old) { return old.id == finding->id; });
      summary_.findings.push_back(*finding);
    }
  }

  [[nodiscard]] std::string idOf(const Failure& failure) const {
    return findingId(survey_.target.name, failure.signature);
  }

  [[nodiscard]] const Finding* findingWith(const std::string& id) const {
    const auto found = std::ranges::find(summary_.findings, id, &Finding::id);
    return found == summary_.findings.end() ? nullptr : &*found;
  }

  // The finding that a sample's repro makes or changes. Nothing if it has a better one.
  [[nodiscard]] std::optional<Finding> improvedBy(const Failure& repro,
                                                  const Sample& sample) const {
    Finding finding{idOf(repro), State::New, repro, sample.failure.program};
    if (const Finding* old = findingWith(finding.id)) {
      if (old->state != State::Fixed && !repro.isBetterReproThan(old->repro)) return std::nullopt;
      finding.state = old->state == State::Fixed ? State::Returned : old->state;
    }
    return finding;
  }

  // Gives the finding's id.
  std::string file(const Failure& repro, const Sample& sample) {
    if (const std::optional<Finding> finding = improvedBy(repro, sample)) {
      folder_.write(*finding, plan_.setup);
      store_.save(*finding);
    }
    return idOf(repro);
  }

  const Plan& plan_;
  const Observer& observer_;
  const triage::Stopwatch stopwatch_;
  const Survey survey_;
  Folder folder_;
  Store store_;
  Pool pool_;

  const double earlierSeconds_ = store_.night().seconds;
  // As of the last checkpoint.
  Summary summary_{.passes = survey_.passes, .executors = survey_.executors};
  std::vector<Finding> toReplay_ = store_.earlierFindings();
  std::deque<Sample> samples_ = store_.pendingSamples();
  const std::vector<bool> recorded_ = store_.recordedPrograms();  // By earlier runs.
  std::optional<ArchiveReader> verdicts_;
  int64_t next_ = 0;
  int replaying_ = 0;
  int reducing_ = 0;  // Samples that are no repeats.
};

}  // namespace

int64_t Summary::news() const { return std::ranges::count_if(findings, isNews, &Finding::state); }

int usableCores() { return llvm::hardware_concurrency().compute_thread_count(); }

Result<Summary> run(const Plan& plan, const Observer& observer) {
  return catchAbort([&] { return Campaign(plan, observer).run(); });
}

}  // namespace tilefuzz::campaign
