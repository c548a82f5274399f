// The operations that read or write shared buffers, and those that wait for them.
#pragma once

#include "prover/ttgir/storage.h"

namespace tilefuzz::prover::ttgir {

// Whether the operation was one of them.
bool readTransfer(const Operation& operation, Values& values, Storage& storage);

}  // namespace tilefuzz::prover::ttgir
