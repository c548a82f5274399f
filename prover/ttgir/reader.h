// Makes models of TTGIR, Triton's form of a kernel after pipelining.
#pragma once

#include <vector>

#include "diagnostic/source.h"
#include "prover/model.h"

namespace tilefuzz::prover::ttgir {

// One for each function, or else what in it is not modelled. Text that is no TTGIR is an error.
[[nodiscard]] Result<std::vector<Judged<Model>>> read(const Source& source);

}  // namespace tilefuzz::prover::ttgir
