// Barriers that are objects in shared memory: `mbarrier`.
#pragma once

#include "executor/sim/decode/decoder.h"

namespace tilefuzz::executor::sim {

// The arrival that `cp.async.mbarrier.arrive` makes once its thread's copies have landed. Unless it
// `counts`, it is in addition to those that the barrier expects.
void emitArrivalOfCopies(Decoder& d, const Address& barrier, bool counts);

}  // namespace tilefuzz::executor::sim
