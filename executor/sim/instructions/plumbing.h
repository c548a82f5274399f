// Small steps that move bits between registers, from which larger instructions are put together.
#pragma once

#include <span>

#include "executor/sim/decode/decoder.h"

namespace tilefuzz::executor::sim {

void copy(Decoder& d, Operand into, Operand from);
// Into a new temporary.
[[nodiscard]] Operand copyOf(Decoder& d, Operand from);
// Or truncates, if `into` is the narrower.
void extend(Decoder& d, Operand into, Operand from, bool isSigned);
// Takes bits from `shift` up.
void extract(Decoder& d, Operand into, Operand from, int shift);
// The first part is the lowest. There are two or four, of one width.
void pack(Decoder& d, Operand into, std::span<const Operand> parts);
void unpack(Decoder& d, std::span<const Operand> parts, Operand from);
void select(Decoder& d, Operand into, Operand ifTrue, Operand ifFalse, Operand predicate);

enum class Logic : uint8_t { And, Or, Xor };
void combine(Decoder& d, Logic logic, Operand into, Operand a, Operand b);

[[nodiscard]] Operand negation(Decoder& d, Operand predicate);
// The base, taken as unsigned, plus the offset.
[[nodiscard]] Operand offsetBy(Decoder& d, Operand base, int64_t offset, int bits);

// The type of one half of `f16x2` and its like, or else the type itself.
[[nodiscard]] Type elementOf(Type type);
// The wiring of one half of a packed operation. Its result is a temporary.
[[nodiscard]] Wiring halfOf(Decoder& d, const Wiring& wiring, int half);

// Calls `emit(wiring)` once for a scalar type, and once for each half of a packed one.
template <class Emit>
void forEachElement(Decoder& d, Type type, const Wiring& wiring, Emit emit) {
  if (elementOf(type) == type) {
    emit(wiring);
    return;
  }
  const std::array halves = {halfOf(d, wiring, 0), halfOf(d, wiring, 1)};
  for (const Wiring& half : halves) emit(half);
  pack(d, wiring.result, std::array{halves[0].result, halves[1].result});
}

}  // namespace tilefuzz::executor::sim
