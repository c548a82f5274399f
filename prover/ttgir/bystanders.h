// The operations that name no shared buffer. Only those that are known to leave a pipeline alone
// are let through.
#pragma once

#include "prover/ttgir/storage.h"

namespace tilefuzz::prover::ttgir {

// It refuses all others.
void readBystander(const Operation& operation, Values& values, Storage& storage);

}  // namespace tilefuzz::prover::ttgir
