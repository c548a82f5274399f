// Judges what a run left in memory against the interpreter's answer.
#pragma once

#include <vector>

#include "launch/buffer.h"
#include "launch/verdict.h"
#include "oracle/expectation.h"

namespace tilefuzz::oracle {

// `match`, or a `mismatch` that shows the first wrong cells of the first wrong buffer. Its kind is
// "wrong-value", "missing-write", "stray-write", "changed-input" or "wrong-row".
// `actual` holds the arguments after the run, in the order and sizes of the expectation's inputs.
// Any that follow those are the compiler's own.
[[nodiscard]] Judgement compare(const Expectation& expectation,
                                const std::vector<launch::Argument>& actual);

// The cells of one buffer that `compare` finds wrong, in order, numbered as they lie in memory.
[[nodiscard]] std::vector<int64_t> wrongCellsIn(const ExpectedBuffer& buffer,
                                                const Expectation& expectation,
                                                const std::vector<launch::Argument>& actual);

}  // namespace tilefuzz::oracle
