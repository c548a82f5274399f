#include "prover/induction.h"

#include "prover/sampler.h"

namespace tilefuzz::prover {
namespace {

// Each round adds a state that the runs missed to an invariant. Together the queries of one grain
// may be this long.
constexpr size_t kMostQueryBytes = 600'000;
constexpr const char* kNoSolver = "no-solver";

}  // namespace

Proof Induction::attempt(Solver& solver) {
  Proof proof;
  for (const Grain grain : {Grain::Coarse, Grain::Fine}) {
    start(grain);
    proof = finish(solver);
    if (proof.judgement.verdict == Verdict::Proved || proof.judgement.kind == kNoSolver) break;
  }
  proof.query = std::move(query_.text);
  return proof;
}

std::string Induction::firstQuery() {
  start(Grain::Coarse);
  return std::move(query_.text);
}

void Induction::start(Grain grain) {
  tables_ = tablesFor(model_, ledger_, grain);
  loose_ = grain == Grain::Coarse ? looseRangesOf(model_) : std::vector<Range>();
  sample(model_, ledger_, trials_, loose_, tables_);
  pose(false);
}

// Most first queries have no solution, and are solved faster with no probes.
void Induction::pose(bool withProbes) {
  obligations_ = obligationsOf(model_, ledger_, loose_, tables_);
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
  query_ = queryFor(model_.terms, formula, probes);
}

Proof Induction::finish(Solver& solver) {
  for (size_t bytes = 0; bytes < kMostQueryBytes; pose(true)) {
    bytes += query_.text.size();
    const Result<Solver::Answer> answer = obligations_.empty()
                                              ? Solver::Answer{Solver::Answer::Kind::Unsatisfiable}
                                              : solver.solve(query_);
    if (!answer) return {{Verdict::Unsupported, kNoSolver, answer.error().message}};
    if (answer->kind == Solver::Answer::Kind::Unknown) break;
    if (answer->kind == Solver::Answer::Kind::Unsatisfiable)
      return {.judgement = {Verdict::Proved, "race-free", "no race, for any trip count"},
              .digest = answer->digest,
              .isCached = answer->isCached};
    if (query_.probes.empty()) continue;
    if (const Statement* unsafe = learnFrom(answer->values))
      return {unsupportedAt(unsafe->site, "no-invariant",
                            "no invariant shows that it is safe, and no run shows a race")};
  }
  const Site site = tables_.empty() ? Site{0, model_.name} : tables_.front().loop->site;
  return {unsupportedAt(site, "too-hard", "the solver gave up, and no run shows a race")};
}

// Widens the invariants that a solution breaks. If it breaks a `Require`, that cannot help, and the
// statement is the answer.
const Statement* Induction::learnFrom(const std::vector<Integer>& values) {
  auto next = values.begin() + std::ssize(model_.inputs);
  hint_.assign(values.begin(), next);
  for (const Obligation& obligation : obligations_) {
    const bool broken = *next++ != 0;
    if (broken && !obligation.table) return obligation.statement;
    if (broken) tables_[*obligation.table].rows.emplace(next, next + std::ssize(obligation.row));
    next += std::ssize(obligation.row);
  }
  return nullptr;
}

}  // namespace tilefuzz::prover
