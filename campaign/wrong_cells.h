// Which cells a failing program gets wrong, for a picture of them.
#pragma once

#include <string>

#include "triage/judge.h"

namespace tilefuzz::campaign {

// It runs the program once more, and gives the first wrong buffer as JSON:
//
//   {"buffer":"o","shape":[4,8],"wrong":5,"runs":[[3,1],[28,4]]}
//
// Each run is a first cell, in row order, and a length. Only the first 1,024 runs are given.
// `wrong` counts all cells, also those between the buffer's strides, which no run can name.
// It is empty unless the program is a mismatch both times.
[[nodiscard]] std::string wrongCellsOf(triage::Judge& judge, const triage::Case& failure);

}  // namespace tilefuzz::campaign
