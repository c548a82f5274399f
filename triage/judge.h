// Gives a program its verdict: interpret it, compile it, run it and compare.
#pragma once

#include <memory>
#include <optional>

#include "ir/kernel.h"
#include "oracle/expectation.h"
#include "targets/target.h"
#include "triage/executors.h"
#include "triage/outcome.h"

namespace tilefuzz::triage {

// A program, its right answer and what became of it. An undefined one has no answer.
struct Case {
  ir::Kernel kernel;
  oracle::Expectation expectation;
  Outcome outcome;
};

// A program as an executor takes it.
struct Executable {
  Source code;
  launch::Launch launch;
};

[[nodiscard]] Executable executableOf(const targets::Compiled& compiled,
                                      const oracle::Expectation& expectation);
[[nodiscard]] std::optional<int> ptxasLevelOf(const ir::Kernel& kernel);

// A variant of a program on which the compiler never ends gets less time than that did.
[[nodiscard]] ir::Kernel hastened(const ir::Kernel& kernel, const Outcome& failure,
                                  const targets::Target& target);

class Judge {
 public:
  // `options` go into every program.
  Judge(std::unique_ptr<targets::Target> target, Executors executors, targets::Options options = {})
      : target_(std::move(target)),
        executors_(std::move(executors)),
        options_(std::move(options)) {}

  [[nodiscard]] const targets::Target& target() const { return *target_; }
  [[nodiscard]] targets::Target& target() { return *target_; }
  [[nodiscard]] const Executors& executors() const { return executors_; }

  [[nodiscard]] ir::Kernel withOptions(const ir::Kernel& kernel) const {
    return targets::withOptions(kernel, options_);
  }

  // With `compiled`, what became of the program elsewhere, the target is not asked.
  [[nodiscard]] Case examine(const ir::Kernel& kernel,
                             const std::optional<Judged<targets::Compiled>>& compiled = {});
  // Its two halves. The first leaves a defined program as a `match`, and the second judges only
  // such.
  [[nodiscard]] Case interpret(const ir::Kernel& kernel) const;
  void run(Case& interpreted, const Judged<targets::Compiled>& compiled,
           Conditions conditions = {}) const;

  // Judges a variant of a failure, on no more executors than it takes to see that failure.
  // A wrong output that only the GPU gave may come from a race, so it gets several runs to show.
  // It is `hastened`, so only `examine` can vouch for an endless compilation.
  [[nodiscard]] Outcome retry(const Outcome& failure, const ir::Kernel& kernel,
                              const oracle::Expectation& expectation,
                              const targets::PassNames& disabled = {});

  [[nodiscard]] Judged<targets::Compiled> compile(const ir::Kernel& kernel,
                                                  const targets::PassNames& disabled = {});
  [[nodiscard]] Judged<Executable> build(const ir::Kernel& kernel,
                                         const oracle::Expectation& expectation);

 private:
  [[nodiscard]] Outcome judge(const ir::Kernel& kernel, const oracle::Expectation& expectation,
                              const targets::PassNames& disabled, Conditions conditions);
  [[nodiscard]] Outcome execute(const Judged<targets::Compiled>& compiled,
                                const oracle::Expectation& expectation,
                                Conditions conditions) const;

  std::unique_ptr<targets::Target> target_;
  Executors executors_;
  targets::Options options_;
};

}  // namespace tilefuzz::triage
