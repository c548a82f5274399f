// Loads, stores and fences, and the modifiers that they share with other accesses to memory.
#pragma once

#include "executor/sim/decode/decoder.h"
#include "executor/sim/memory/race_detector.h"

namespace tilefuzz::executor::sim {

// What a step that accesses memory costs, for each word of a lane.
inline constexpr int kAccessCost = 32;

// A plain access of one register. A predicate takes a byte.
void emitLoad(Decoder& d, const Address& address, Operand into);
void emitStore(Decoder& d, const Address& address, Operand from);

// The scope that the instruction names, or else the grid.
[[nodiscard]] Strength acceptScope(Decoder& d);
// Makes all that the thread knows of ready to pass through its later strong writes.
void emitFence(Decoder& d, Strength scope);

// Takes the modifiers that only steer caches. With `.L2::cache_hint`, the last operand is the
// policy. Returns the number of the other operands.
size_t acceptCacheHints(Decoder& d);

}  // namespace tilefuzz::executor::sim
