// Z3, loaded at run time and spoken to in SMT-LIB, with a cache of its answers by SHA-256.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "diagnostic/error.h"
#include "prover/smtlib.h"

namespace tilefuzz::prover {

class Solver {
 public:
  struct Answer {
    enum class Kind : uint8_t { Unsatisfiable, Satisfiable, Unknown };

    Kind kind = Kind::Unknown;
    std::vector<Integer> values;  // Of the probes, in a solution.
    std::string digest;           // Of the query.
    bool isCached = false;
  };

  // With a folder, the queries that had no solution are also remembered there, for later runs.
  explicit Solver(std::string folder = "") : folder_(std::move(folder)) {}

  // It fails if Z3 is needed and cannot be loaded. Z3 gives up after a fixed amount of work, not of
  // time, so the answer does not depend on the machine.
  [[nodiscard]] Result<Answer> solve(const Query& query);

 private:
  std::string folder_;
  std::map<std::string, Answer> answers_;
};

// As in "4.8.12".
[[nodiscard]] Result<std::string> z3Version();

}  // namespace tilefuzz::prover
