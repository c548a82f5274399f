// Asks one question of several candidates at once, each in a process with compilers of its own.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "process/child.h"
#include "reducer/reducer.h"

namespace tilefuzz::triage {

class Jury {
 public:
  // Runs in each juror's process.
  using QuestionMaker = std::function<Result<reducer::Predicate>()>;

  // The first candidate of each round goes to `own`, in this process. With no maker, all do.
  Jury(reducer::Predicate own, QuestionMaker makeQuestion)
      : own_(std::move(own)), makeQuestion_(std::move(makeQuestion)) {}

  // The position of the first candidate for which the answer is yes.
  [[nodiscard]] std::optional<size_t> firstYes(std::span<const reducer::Candidate> candidates);
  // The candidates that it has been through, some perhaps in vain.
  [[nodiscard]] int asked() const { return asked_; }

 private:
  [[nodiscard]] int serve(process::Channel& channel) const;

  reducer::Predicate own_;
  QuestionMaker makeQuestion_;
  std::vector<std::optional<process::Child>> jurors_;
  int asked_ = 0;
};

}  // namespace tilefuzz::triage
