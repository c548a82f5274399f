#include "prover/prover.h"

#include <algorithm>
#include <tuple>

#include "prover/induction.h"
#include "prover/machine.h"
#include "prover/prune.h"

namespace tilefuzz::prover {
namespace {

constexpr int64_t kTripsOfLongRun = 20'000;
constexpr int64_t kTripsOfAllLongRuns = 200'000;
constexpr size_t kMostWitnesses = 6;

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
    trips += report->trips;
    if (trips > kTripsOfAllLongRuns) break;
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

}  // namespace

Proof prove(Model model, Solver& solver, const Options& options) {
  prune(model);
  const std::vector<Trial> trials = trialsFor(model, options.given);
  Search runs = search(model, trials, 2 * mostTripsOfTrial(model));
  Proof proof;
  std::vector<Integer> hint;
  if (!model.flaw && runs.witnesses.empty()) {
    Induction induction(model, runs.distinct);
    proof = induction.attempt(solver);
    hint = induction.hint();
  } else if (!model.flaw && options.wantsQuery) {
    proof.query = Induction(model, runs.distinct).firstQuery();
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
