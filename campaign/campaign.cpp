#include "campaign/campaign.h"

#include <llvm/Support/Threading.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "campaign/abort.h"
#include "campaign/archive.h"
#include "campaign/clerk.h"
#include "campaign/guidance/guide.h"
#include "campaign/pool.h"
#include "campaign/survey.h"
#include "triage/describe.h"
#include "triage/stopwatch.h"

namespace tilefuzz::campaign {
namespace {

using namespace std::chrono_literals;

constexpr auto kTick = 50ms;
constexpr double kCommitSeconds = 0.5;
constexpr double kLongestReductionSeconds = 300;
// How long after the end of the search a failure that may be a new bug can still be reduced.
constexpr double kGraceSeconds = 30;
// Likewise, how long the programs that are in batches have to get their verdicts.
constexpr double kDrainSeconds = 5;
// Of the workers' time, for the reductions of signatures that have a finding.
constexpr double kFurtherReductionShare = 0.5;
// The search rests while so many failures wait behind a reduction.
constexpr int64_t kLongestBacklog = 4096;

// A search has the lowest rank, and a reduction that of its need.
constexpr int rankOf(Need need) { return std::to_underlying(need); }
constexpr int kReplayRank = rankOf(Need::First) + 1;

// Old findings are replayed first. After that, a worker reduces a failure if one needs it, and else
// searches on.
class Campaign {
 public:
  Campaign(const Plan& plan, const Observer& observer, Survey survey, const Folder& folder,
           const triage::Stopwatch& stopwatch)
      : plan_(plan),
        observer_(observer),
        stopwatch_(stopwatch),
        survey_(std::move(survey)),
        folder_(folder),
        store_(folder.storePath(), survey_.night,
               survey_.night.sharding.isMerged() ? survey_.night.seed : plan.seed),
        clerk_(store_, folder, plan.shards.empty() ? plan.setup : survey_.night.setup,
               plan.knownBugs),
        pool_(plan.jobs, [this](int worker) { return makeJudge(worker); }, plan.batching) {
    if (plan.verdicts) std::ignore = verdicts_.emplace(*plan.verdicts).next();
    if (!survey_.hasCompiler || !night().reduces) backlog().doWithoutReductions();
    if (plan.guided) guide_.emplace(store_);
  }

  Summary run() {
    checkpoint();
    while (!interrupted()) {
      windDown();
      while (pool_.hasRoom() && startJob()) {
      }
      if (file()) continue;
      if (pool_.busy() == 0) break;
      pool_.collect(process::after(kTick));
      // Before any new job, so that no worker takes a failure for suspect that is about to be
      // known.
      file();
      if (stopwatch_.seconds() - summary_.seconds > kCommitSeconds) checkpoint();
    }
    summary_.interrupted = interrupted();
    if (!summary_.interrupted) backlog().close();
    summary_.distinctPrograms = store_.distinctPrograms();
    if (night().sharding.isMerged()) summary_.strays = clerk_.writeStrays();
    checkpoint();
    if (summary_.interrupted) summary_.findings = clerk_.showUnreduced();
    for (const Finding& finding : summary_.findings) folder_.writeOthers(finding);
    // Last of all, since the next night takes a finished one's findings as told.
    if (!summary_.interrupted) store_.commit(night().seconds, /*finished=*/true);
    return summary_;
  }

  [[nodiscard]] const Clerk& clerk() const { return clerk_; }

 private:
  [[nodiscard]] const Night& night() const { return store_.night(); }
  [[nodiscard]] Backlog& backlog() { return clerk_.backlog(); }
  [[nodiscard]] bool interrupted() const {
    return observer_.interrupted && observer_.interrupted();
  }
  // That of a merged night is its shards'.
  [[nodiscard]] double nightSeconds() const {
    return earlierSeconds_ + (night().sharding.isMerged() ? 0 : stopwatch_.seconds());
  }
  // A shard that is requeued has only the rest of its time.
  [[nodiscard]] double secondsLeft() const {
    return plan_.seconds.value_or(HUGE_VAL) -
           (night().sharding.index ? nightSeconds() : stopwatch_.seconds());
  }
  [[nodiscard]] int64_t findingsLeft() const {
    return plan_.maxFindings.value_or(INT64_MAX) - summary_.news();
  }
  [[nodiscard]] bool searchIsOver() const {
    return secondsLeft() <= 0 || findingsLeft() <= 0 || night().sharding.isMerged();
  }

  // Or one night would hold the verdicts of two builds under the name of the first.
  [[nodiscard]] Result<triage::Judge> makeJudge(int worker) const {
    triage::Setup setup = survey_.night.setup;
    setup.gpu.device = worker;
    setup.gpu.chip = survey_.gpuChip;
    Result<triage::Judge> judge = plan_.makeJudge(setup);
    if (judge && setup.target != triage::Setup().target &&
        identify(judge->target(), setup).build != survey_.night.target.build)
      return failure("{} has changed during the night; the same command starts a new one",
                     setup.target);
    return judge;
  }

  void checkpoint() {
    store_.commit(nightSeconds());
    summary_.night = night();
    summary_.seconds = stopwatch_.seconds();
    summary_.tally = store_.tally();
    summary_.findings = clerk_.findings();
    summary_.unreduced = std::ssize(backlog().waiting(Need::Suspect));
    if (observer_.onProgress) observer_.onProgress(summary_);
  }

  // Ends the jobs for which there is no more time, room or need.
  void windDown() {
    if (backlog().size() == 0 && searching_.empty()) pool_.cancelBelow(kReplayRank);
    if (secondsLeft() > 0 && findingsLeft() > 0) return;
    if (findingsLeft() > 0 && secondsLeft() + kDrainSeconds > 0 && pool_.holdsBatch()) return;
    const Need least = secondsLeft() + kGraceSeconds > 0 ? Need::Suspect : Need::First;
    backlog().giveUpBelow(least);
    pool_.cancelBelow(findingsLeft() > 0 ? rankOf(least) : kReplayRank);
    searching_.clear();
  }

  // Files what can be, and says whether there was any.
  bool file() {
    if (replaying_ > 0 || !toReplay_.empty()) return false;
    int64_t open = searchIsOver() || !canSearch() ? INT64_MAX : next_;
    if (!searching_.empty()) open = std::min(open, *searching_.begin());
    bool any = false;
    while (findingsLeft() > 0 && !interrupted()) {
      const int64_t revision = clerk_.revision();
      if (!backlog().settleFirst({night().number, open})) break;
      any = true;
      if (clerk_.revision() != revision) checkpoint();
    }
    return any;
  }

  bool startJob() {
    if (!toReplay_.empty()) return startReplay();
    // Reductions under way may be all the findings that were asked for.
    if (replaying_ > 0 || pool_.countAt(rankOf(Need::First)) >= findingsLeft()) return false;
    const bool searchable = !searchIsOver() && canSearch() && backlog().size() < kLongestBacklog;
    const bool mayLinger = !searchable || plan_.maxFindings || furtherReductionsAreInShare();
    if (const auto order = backlog().take(mayLinger ? Need::Sample : Need::First))
      return startReduction(order->sighting, order->need);
    if (searchable) return startSearch();
    // A merge would list as strays the repros that turn out not to be wanted.
    if (!searching_.empty() || night().sharding.count > 0) return false;
    const auto order = backlog().takeAhead();
    return order && startReduction(order->sighting, order->need);
  }

  [[nodiscard]] bool furtherReductionsAreInShare() const {
    const int running = pool_.countAt(rankOf(Need::Sample)) + pool_.countAt(rankOf(Need::Suspect));
    return running < kFurtherReductionShare * plan_.jobs &&
           furtherSeconds_ <= kFurtherReductionShare * plan_.jobs * stopwatch_.seconds();
  }

  bool startReplay() {
    const Finding finding = toReplay_.back();
    toReplay_.pop_back();
    if (!survey_.hasCompiler) {
      clerk_.replayed(finding, {.judgement = {Verdict::Unsupported}});
      return true;
    }
    ++replaying_;
    pool_.start({Revisit{finding.repro.program},
                 [this, finding](const Answer& answer) {
                   --replaying_;
                   clerk_.replayed(finding, answer);
                   checkpoint();
                 },
                 kReplayRank});
    return true;
  }

  bool startReduction(const Sighting& sighting, Need need) {
    if (!survey_.hasCompiler) {
      backlog().answer(sighting.place, sighting.failure);
      return true;
    }
    // One that is cut short is still a repro, but its traits would make it look like another bug.
    const double seconds = need != Need::First ? kLongestReductionSeconds
                                               : std::clamp(secondsLeft() + kGraceSeconds, 1.0,
                                                            kLongestReductionSeconds);
    Task task = Revisit{sighting.failure.program, night().reduces ? seconds : 0};
    if (!night().reduces && sighting.place.night == night().number)
      task = Picture{sighting.failure};
    pool_.start({std::move(task),
                 [this, sighting, need, took = triage::Stopwatch()](const Answer& answer) {
                   if (need != Need::First) furtherSeconds_ += took.seconds();
                   clerk_.reduced(sighting, answer);
                   checkpoint();
                 },
                 rankOf(need)});
    // So that no crash of the machine loses the first failure of a bug.
    if (need == Need::First) checkpoint();
    return true;
  }

  // Moves on to the next position that no run has judged.
  bool canSearch() {
    for (; !recorded_.empty() && recorded_.front() <= next_; recorded_.pop_front()) {
      if (recorded_.front() < next_) continue;
      if (verdicts_) std::ignore = verdicts_->next();
      next_ += stride_;
    }
    return !exhausted_ && next_ < plan_.count.value_or(INT64_MAX);
  }

  bool startSearch() {
    Task task = Search{night().seed, next_, survey_.newestChip, survey_.cures,
                       guide_.transform([&](Guide& guide) { return guide.advise(next_); })};
    if (verdicts_) {
      std::optional<std::string> line = verdicts_->next();
      exhausted_ = !line;
      // A reduction that has been put off may start now.
      if (exhausted_) return true;
      task = Import{std::move(*line), survey_.cures};
    }
    searching_.insert(next_);
    pool_.start({std::move(task), [this, position = next_](
                                      Answer answer) { searched(position, std::move(answer)); }},
                searchesToCome());
    ++searches_;
    next_ += stride_;
    return true;
  }

  [[nodiscard]] double searchesToCome() const {
    const double positions = plan_.count.value_or(INT64_MAX) - next_;
    return std::min(positions / stride_,
                    secondsLeft() * (searches_ + plan_.jobs) / stopwatch_.seconds());
  }

  void searched(int64_t position, Answer answer) {
    const Verdict verdict = answer.judgement.verdict;
    // The signal may have reached the worker too. The next run judges this program.
    if (verdict == Verdict::Unsupported && interrupted()) return;
    searching_.erase(position);
    addVerdict(answer.tally, answer.judgement);
    const bool matchedBefore = guide_ && guide_->learn(position, answer);
    for (const auto& [reason, count] : answer.tally.counts(topic::kUnjudged))
      if (store_.tally().count(topic::kUnjudged, reason) == 0)
        keepExample(reason, position, answer);
    store_.addProgram(position, verdict, answer.hash, answer.tally);
    if (answer.failure && (isFinding(verdict) || matchedBefore ||
                           store_.matchedOnEarlierNight(position, answer.hash)))
      backlog().add({{night().number, position}, nightSeconds(), std::move(*answer.failure)});
  }

  void keepExample(const std::string& reason, int64_t position, const Answer& answer) {
    Judgement judgement = answer.judgement;
    judgement.evidence.emplace_back(
        "from", verdicts_ ? answer.name
                : guide_  ? fmt::format("program {} of a guided night", position)
                          : fmt::format("tilefuzz gen --seed {} --index {} --target {}",
                                        night().seed, position, plan_.setup.target));
    folder_.writeUnjudged(reason, triage::describe(judgement), answer.program);
  }

  const Plan& plan_;
  const Observer& observer_;
  const triage::Stopwatch& stopwatch_;
  const Survey survey_;
  const Folder& folder_;
  Store store_;
  Clerk clerk_;
  Pool pool_;
  std::optional<Guide> guide_;

  const double earlierSeconds_ = night().seconds;
  // As of the last checkpoint.
  Summary summary_{.passes = survey_.passes, .hadCompiler = survey_.hasCompiler};
  std::vector<Finding> toReplay_ = clerk_.unreplayed();
  std::deque<int64_t> recorded_ = store_.recordedPrograms();  // By earlier runs.
  std::optional<ArchiveReader> verdicts_;
  const int stride_ = std::max(night().sharding.count, 1);
  int64_t next_ = night().sharding.index.value_or(0);
  bool exhausted_ = false;
  std::set<int64_t> searching_;
  int64_t searches_ = 0;  // That this run has started.
  int replaying_ = 0;
  double furtherSeconds_ = 0;
};

Summary search(const Plan& plan, const Observer& observer) {
  const triage::Stopwatch stopwatch;
  Survey found = survey(plan);
  const Folder folder(plan.folder);
  return Campaign(plan, observer, std::move(found), folder, stopwatch).run();
}

Summary merge(const Plan& plan, const Observer& observer) {
  const triage::Stopwatch stopwatch;
  for (const std::string& shard : plan.shards)
    if (std::error_code ignored; std::filesystem::equivalent(shard, plan.folder, ignored))
      throw Abort(fmt::format("{} cannot be merged into itself; name another with --out", shard));
  Survey found = surveyForMerge(plan, surveyShards(plan.shards));
  const Folder folder(plan.folder);
  const Merger merger = mergeShards(plan.shards, folder.storePath(), found.night);
  for (const std::string& shard : plan.shards) folder.copyUnjudged(shard);

  Campaign campaign(plan, observer, std::move(found), folder, stopwatch);
  Summary summary = campaign.run();
  if (!summary.interrupted)
    for (const std::string& id : merger.withdrawn) campaign.clerk().removeUnlessKept(id);
  summary.merger = merger;
  return summary;
}

}  // namespace

int64_t Summary::news() const { return std::ranges::count_if(findings, isNews, &Finding::state); }

int usableCores() { return llvm::hardware_concurrency().compute_thread_count(); }

Result<Summary> run(const Plan& plan, const Observer& observer) {
  return catchAbort([&] { return (plan.shards.empty() ? search : merge)(plan, observer); });
}

}  // namespace tilefuzz::campaign
