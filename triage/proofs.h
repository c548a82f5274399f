// Hands the prover its pipelines, and replays its witnesses.
#pragma once

#include <optional>
#include <string>

#include "diagnostic/source.h"
#include "prover/prover.h"
#include "triage/judge.h"

namespace tilefuzz::triage {

// Of several functions, the proof of the one that fares worst.
[[nodiscard]] Result<prover::Proof> proveTtgir(const Source& source, prover::Solver& solver,
                                               const prover::Options& options = {});

// What running a program with the values of a witness showed.
struct Replay {
  prover::Witness witness;
  Case tested;

  [[nodiscard]] bool confirms() const { return isWrongCode(tested.outcome.verdict()); }
};

struct ProvedProgram {
  Case tested;                         // With its own inputs.
  std::optional<prover::Proof> proof;  // If it is defined, and its code is pipelined.
  // The first that confirms a witness, or else one that ran well, or else the first.
  std::optional<Replay> replay;
};

// One compilation serves the run and the proof.
[[nodiscard]] ProvedProgram proveProgram(Judge& judge, const ir::Kernel& kernel,
                                         prover::Solver& solver, bool wantsQuery = false);

// The answer to give a user. A program whose run goes wrong is never `proved`, and a witness that
// runs well is no `race`. The witness is null unless the judgement is about one.
struct Conclusion {
  Judgement judgement;
  const prover::Witness* witness = nullptr;
};
[[nodiscard]] Conclusion conclude(const ProvedProgram& program);

// For campaigns, after `Judge::run`. If a witness replays, the case is the program with the
// witness's values, so blame and reduction need no prover. A race that the simulator cannot run
// makes it `unsupported`, and no other proof changes a verdict.
[[nodiscard]] Case proveExamined(Judge& judge, Case tested,
                                 const Judged<targets::Compiled>& compiled);

}  // namespace tilefuzz::triage
