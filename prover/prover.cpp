#include "prover/prover.h"

#include <algorithm>
#include <tuple>

#include "prover/machine.h"
#include "prover/obligations.h"
#include "prover/prune.h"
#include "prover/sampler.h"

namespace tilefuzz::prover {
namespace {

constexpr int64_t kTripsOfLongRun = 20'000;
constexpr int64_t kTripsOfAllLongRuns = 200'000;
constexpr size_t kMostWitnesses = 6;
// Each round of an attempt adds a state that the runs missed to an invariant. Together their queries
// may be this long.
constexpr size_t kMostQueryBytes = 600'000;

// What running a model on many trials showed.
struct Search {
  std::vector<Witness> witnesses;  // In the order of their trials.
  std::vector<Trial> distinct;     // The shortest first.
};

Search search(const Model& model, const std::vector<Trial>& trials, int64_t tripsOfRun) {
  Search result;
  Machine machine(model);
  std::set<uint64_t> traces;
  std::multimap<int64_t, const Trial*> byLength;
  int64_t trips = 0;
  for (const Trial& trial : trials) {
    std::optional<Machine::Report> report = machine.examine(trial, tripsOfRun);
    if (!report) continue;
    if (report->witness) result.witnesses.push_back(std::move(*report->witness));
    if (traces.insert(report->trace).second) byLength.emplace(report->trips, &trial);
    if ((trips += report->trips) > kTripsOfAllLongRuns) break;
  }
  for (const auto& [length, trial] : byLength) result.distinct.push_back(*trial);
  return result;
}

int changesIn(const Witness& witness, const Given& given) {
  return std::ranges::count_if(witness.settings, [&](const Witness::Setting& setting) {
    const auto launched = setting.position ? given.find(*setting.position) : given.end();
    return launched != given.end() && launched->second != setting.value;
  });
}

// The plainest witness comes first. The launch's own is kept too, since it is surest to replay.
std::vector<Witness> select(std::vector<Witness> found, const Given& given) {
  const auto rankOf = [&](const Witness& witness) {
    return std::tuple(witness.judgement.kind != "slot-outside-buffer", !witness.isCertain(),
                      witness.judgement.verdict != Verdict::Race, witness.isFaint,
                      std::max(changesIn(witness, given), 1),
                      witness.trips ? witness.trips->count : 0);
  };
  std::multimap<decltype(rankOf(found.front())), Witness*> ranked;
  for (Witness& witness : found) ranked.emplace(rankOf(witness), &witness);
  std::vector<Witness> chosen;
  std::set<std::vector<Integer>> launches;
  for (const auto& [rank, each] : ranked) {
    Witness& witness = *each;
    std::vector<Integer> launch;
    for (const Witness::Setting& setting : witness.settings)
      if (setting.position) launch.push_back(setting.value);
    const bool isOwn = !given.empty() && changesIn(witness, given) == 0;
    if ((chosen.size() >= kMostWitnesses && !isOwn) || !launches.insert(launch).second) continue;
    addEvidence(witness);
    chosen.push_back(std::move(witness));
  }
  return chosen;
}

Judgement judgementOf(const Witness& witness) {
  Judgement judgement = witness.judgement;
  if (!witness.needsReplay || judgement.verdict != Verdict::Race) return judgement;
  judgement.verdict = Verdict::Unsupported;
  judgement.kind = "possible-race";
  judgement.summary += ", which is a race only if their threads differ";
  return judgement;
}

class Induction {
 public:
  Induction(Model& model, const std::vector<Trial>& trials)
      : model_(model), ledger_(keepLedger(model)), trials_(trials) {}

  // A value for each input, with which the last attempt broke down.
  std::vector<Integer> hint;
  Query query;

  void start(Grain grain) {
    tables_ = tablesFor(model_, ledger_, grain);
    sample(model_, ledger_, trials_, tables_);
    pose(false);
  }

  Proof finish(Solver& solver) {
    for (size_t bytes = 0; bytes < kMostQueryBytes; pose(true)) {
      bytes += query.text.size();
if (getenv("DBG")) { fprintf(stderr, "round %zu:", query.text.size()); for (auto& t : tables_) fprintf(stderr, " %zux%zu", t.rows.size(), t.features.size()); fprintf(stderr, "\n"); } // DBG
      const Result<Solver::Answer> answer =
          obligations_.empty() ? Solver::Answer{Solver::Answer::Kind::Unsatisfiable}
                               : solver.solve(query);
      if (!answer) return {{Verdict::Unsupported, "no-solver", answer.error().message}};
      if (answer->kind == Solver::Answer::Kind::Unknown) break;
      if (answer->kind == Solver::Answer::Kind::Unsatisfiable)
        return {.judgement = {Verdict::Proved, "race-free", "no race, for any trip count"},
                .digest = answer->digest,
                .isCached = answer->isCached};
      if (query.probes.empty()) continue;
      if (const Statement* unsafe = learnFrom(answer->values))
        return {unsupportedAt(unsafe->site, "no-invariant",
                              "no invariant shows that it is safe, and no run shows a race")};
    }
    const Site site = tables_.empty() ? Site{0, model_.name} : tables_.front().loop->site;
    return {unsupportedAt(site, "too-hard", "the solver gave up, and no run shows a race")};
  }

 private:
  // Most first queries have no solution, and are solved faster with no probes.
  void pose(bool withProbes) {
    obligations_ = obligationsOf(model_, ledger_, tables_);
    std::vector<Term> probes;
    std::vector<Term> failures;
    probes.reserve(model_.inputs.size());
    for (const Input& input : model_.inputs) probes.push_back(input.variable);
    for (const Obligation& obligation : obligations_) {
      failures.push_back(obligation.broken);
      probes.push_back(obligation.broken);
      probes.insert(probes.end(), obligation.row.begin(), obligation.row.end());
    }
    const Term formula = model_.terms.any(failures);
    if (!withProbes) probes.clear();
    query = queryFor(model_.terms, formula, probes);
  }

  // Widens the invariants that a solution breaks. If it breaks a `Require`, that cannot help.
  const Statement* learnFrom(const std::vector<Integer>& values) {
    auto next = values.begin() + std::ssize(model_.inputs);
    hint.assign(values.begin(), next);
    for (const Obligation& obligation : obligations_) {
      const bool broken = *next++ != 0;
      if (broken && !obligation.table) return obligation.statement;
      if (broken) tables_[*obligation.table].rows.emplace(next, next + std::ssize(obligation.row));
      next += std::ssize(obligation.row);
    }
    return nullptr;
  }

  Model& model_;
  Ledger ledger_;
  const std::vector<Trial>& trials_;
  std::vector<Table> tables_;
  std::vector<Obligation> obligations_;
};

}  // namespace

Proof prove(Model model, Solver& solver, const Options& options) {
  prune(model);
  const std::vector<Trial> trials = trialsFor(model, options.given);
  Search runs = search(model, trials, 2 * mostTripsOfTrial(model));
  Proof proof;
  std::vector<Integer> hint;
  const bool isOpen = runs.witnesses.empty() && !model.flaw;
  if (isOpen || (options.wantsQuery && !model.flaw)) {
    Induction induction(model, runs.distinct);
    for (const Grain grain : {Grain::Coarse, Grain::Fine}) {
      induction.start(grain);
      if (!isOpen) break;
      proof = induction.finish(solver);
      if (proof.judgement.verdict == Verdict::Proved || proof.judgement.kind == "no-solver") break;
    }
    if (options.wantsQuery) proof.query = std::move(induction.query.text);
    hint = std::move(induction.hint);
  }
  if (proof.judgement.verdict == Verdict::Proved) {
    if (!isPipelined(model)) proof.judgement.summary = "no operation is asynchronous";
    return proof;
  }

  // A race may need a long loop to end, or an input that only the solver thought of.
  if (runs.witnesses.empty()) runs = search(model, runs.distinct, kTripsOfLongRun);
  if (runs.witnesses.empty() && !hint.empty())
    runs = search(model, blend(runs.distinct, hint), kTripsOfLongRun);
  proof.witnesses = select(std::move(runs.witnesses), options.given);
  if (!proof.witnesses.empty()) proof.judgement = judgementOf(proof.witnesses.front());
  if (model.flaw && proof.judgement.verdict != Verdict::Race) proof.judgement = *model.flaw;
  return proof;
}

}  // namespace tilefuzz::prover
