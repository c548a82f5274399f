// Float arithmetic that knows what a compiler may do differently.
//
// A lane that is not exact carries the range of all values that a compiler may hold for it, by
// fusing operations or by keeping extra precision. Later operations work on that range, and are
// undefined if its ends give different results. Only a range that comes from an approximate
// operation may stay wide, and it ends as a tolerance in the comparison.
#pragma once

#include "ir/op.h"
#include "oracle/value.h"

namespace tilefuzz::oracle {

// A comparison gives a bool.
[[nodiscard]] Lane floatBinary(ir::Op op, const FloatType& type, const Lane& x, const Lane& y);
// These work on whole rows, in place, and are quick where all is exact.
void floatUnary(ir::Op op, const FloatType& type, Value& value);
void floatBinary(ir::Op op, const FloatType& type, Value& left, const Value& right);

// Notes the exact lanes of a product that a cast may round.
void noteProducts(Value& product);
// The lane as an addition sees it, into which a product may be fused.
[[nodiscard]] Lane asTerm(Lane x);

// Fails unless arithmetic may use the lane.
void requireOrdinary(const Lane& x);
// Fails unless the lane may decide a bool or an integer.
void requireDecisive(const Lane& x);

// Widens a range by what rounding may do in each float type with more bytes than `type` and fewer
// than `bytes`.
[[nodiscard]] Interval throughWiderTypes(Interval range, const FloatType& type, int bytes = 8);

// Rounds the result of an operation. `value` comes from the words of the operands, and `range`
// from their ranges.
[[nodiscard]] Lane roundResult(double value, Interval range, Accuracy operands,
                               const FloatType& type);

}  // namespace tilefuzz::oracle
