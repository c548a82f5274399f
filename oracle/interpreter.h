// The reference interpreter: it gives a program's one right answer, or says why it has none.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "ir/kernel.h"
#include "launch/verdict.h"
#include "oracle/expectation.h"

namespace tilefuzz::oracle {

// Where a program became undefined, for one that has no lines.
struct Culprit {
  ir::Node node;       // The operation. For an access: the load, the atomic or the assignment.
  ir::Stmt statement;  // The innermost statement of the kernel's body that was running.
  std::optional<ir::Stmt> other;  // Of a race: the statement that made the earlier access.
};

// Which statements matter, by the data and control dependences of this run.
struct Influence {
  int executed = 0;            // Statements that ran at least once. Barriers are not counted.
  std::vector<ir::Stmt> idle;  // Those of them on which no output depends.
};

// The values that an expression took.
struct Observation {
  ir::Number first;
  ir::Number least;
  ir::Number greatest;
};

// By Node::identity. An expression that never ran is absent, as are places and records.
using Observations = std::unordered_map<const void*, Observation>;

struct Options {
  // A step is one operation on one element or in one thread.
  int64_t stepLimit = 1'000'000'000;

  // Each of these is filled in if it is not null. The last two slow the run.
  Culprit* culprit = nullptr;
  Influence* influence = nullptr;
  Observations* observations = nullptr;
};

// The kernel must have passed the verifier. The kinds of `undefined` are listed in undefined.h.
[[nodiscard]] Judged<Expectation> interpret(const ir::Kernel& kernel, const Options& options = {});

}  // namespace tilefuzz::oracle
