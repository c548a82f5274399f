// Asks one question of several candidates at once, each in a process with a judge of its own.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "process/child.h"
#include "reducer/reducer.h"
#include "triage/judge.h"

namespace tilefuzz::triage {

using JudgeMaker = std::function<Result<Judge>()>;

class Jury {
 public:
  using Question = std::function<bool(Judge&, const reducer::Candidate&)>;

  // The first candidate of each round goes to `own`, in this process.
  Jury(Judge& own, JudgeMaker makeJudge, Question question)
      : own_(own), makeJudge_(std::move(makeJudge)), question_(std::move(question)) {}

  // The position of the first candidate for which the answer is yes.
  [[nodiscard]] std::optional<size_t> firstYes(std::span<const reducer::Candidate> candidates);

 private:
  [[nodiscard]] int serve(process::Channel& channel) const;

  Judge& own_;
  JudgeMaker makeJudge_;
  Question question_;
  std::vector<std::optional<process::Child>> jurors_;
};

}  // namespace tilefuzz::triage
