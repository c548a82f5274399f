// One of the two compilers of a comparison.
#pragma once

#include "triage/setup.h"

namespace tilefuzz::triage::compare {

// A program, and what can be known of it without a compiler.
struct Subject {
  ir::Kernel kernel;
  // Of one that is too large to interpret, only the inputs.
  oracle::Expectation expectation;
  bool hasAnswer = true;
};

// It fails for a program that is undefined.
[[nodiscard]] Judged<Subject> subjectOf(const ir::Kernel& kernel);

// What a side made of a program.
struct Build {
  Executable executable;
  Judgement judgement;  // The simulator's.
  std::string ptxas;    // As the setup names it.
  std::optional<int> ptxasLevel;
  int chip = 0;
};

class Side {
 public:
  // The setup's executor plays no part.
  [[nodiscard]] static Result<Side> make(const Setup& setup);

  [[nodiscard]] const targets::Target& target() const { return judge_.target(); }

  [[nodiscard]] Judged<Build> build(const Subject& subject,
                                    const targets::PassNames& disabled = {});

 private:
  Side(Judge judge, std::string ptxas) : judge_(std::move(judge)), ptxas_(std::move(ptxas)) {}

  Judge judge_;
  std::string ptxas_;
};

}  // namespace tilefuzz::triage::compare
