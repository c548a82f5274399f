// Conversions between element types.
#pragma once

#include "oracle/value.h"

namespace tilefuzz::oracle {

// Both work in place.
void cast(Value& value, ElementType from, ElementType to);
void bitcast(Value& value, ElementType from, ElementType to);

}  // namespace tilefuzz::oracle
