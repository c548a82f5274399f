// The parts of a launch as the command line spells them. Bad text throws `BadInput`.
#pragma once

#include <string>

#include "launch/launch.h"

namespace tilefuzz::harness {

// X, X,Y or X,Y,Z.
[[nodiscard]] launch::Dim3 parseDim3(const std::string& flag, const std::string& text);

// "x.npy", "i32[4, 8]" for an unwritten buffer, or "f32=1.5".
[[nodiscard]] launch::Argument parseArgument(const std::string& name, const std::string& text);

// "NAME: i32[128] = [0, 1, ...]". A cell of an `Out` buffer that still holds poison shows as `_`.
// Unless `whole`, a long buffer shows only its ends.
[[nodiscard]] std::string showBuffer(const launch::Buffer& buffer, bool whole);

}  // namespace tilefuzz::harness
