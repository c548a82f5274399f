// The operations on single integers, from which slots, phases and conditions are computed.
#pragma once

#include <optional>

#include "prover/ttgir/values.h"

namespace tilefuzz::prover::ttgir {

// Nothing if the operation is not one of those.
[[nodiscard]] std::optional<Term> scalarResult(const Operation& operation, Values& values);

}  // namespace tilefuzz::prover::ttgir
