// Judges a stream of programs. With a GPU their kernels are assembled in batches, each of which
// runs while the next is compiled.
//
// A batch only ever vouches for a kernel. One with which anything goes wrong there is judged again
// alone, so a verdict does not depend on the other kernels, and holds for `tilefuzz run`.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "executor/batch.h"
#include "triage/batching.h"
#include "triage/judge.h"

namespace tilefuzz::triage {

[[nodiscard]] executor::Order orderOf(const Case& interpreted, const targets::Compiled& compiled);

class Conveyor {
 public:
  Conveyor(Judge& judge, const Batching& batching);

  // Gives what the compiler made of it.
  Judged<targets::Compiled> add(const ir::Kernel& kernel);
  // The next cases, in the order in which their programs were added, each as `proveExamined` gives
  // it. If only a further input fails, the case is the program with that input. With `all`, it
  // waits until none is left. It is an error if the GPU has turned out not to start.
  [[nodiscard]] Result<std::vector<Case>> take(bool all);

 private:
  struct Item {
    Case own;
    Judged<targets::Compiled> compiled;
    std::vector<Case> further;

    [[nodiscard]] bool runs() const { return compiled && own.outcome.verdict() == Verdict::Match; }
  };

  void submit();
  bool collect(bool wait);
  [[nodiscard]] Case conclude(Item item, const executor::Yield& yield);

  Judge& judge_;
  executor::BatchExecutor* gpu_;  // Null where programs are judged one by one.
  size_t size_;
  int inputs_;
  std::vector<Item> open_;
  double openSeconds_ = 0;
  std::deque<std::vector<Item>> submitted_;
  std::vector<Case> done_;
};

}  // namespace tilefuzz::triage
