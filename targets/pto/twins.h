// The naive twins of ptoas's passes, so that blame can switch those off. They edit text, and so
// serve for a user's own file too.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tilefuzz::targets::pto {

// Whether a `.pto` file gives its tiles addresses, which ptoas then wants to be told.
[[nodiscard]] bool placesTiles(std::string_view source);

// Gives each tile of a `.pto` file storage of its own. Nothing if they do not fit, or a type cannot
// be read.
[[nodiscard]] std::optional<std::string> withTilesApart(std::string_view source);

// Puts a barrier of all pipes after each instruction of the C++.
[[nodiscard]] std::string withAllBarriers(std::string_view code);

}  // namespace tilefuzz::targets::pto
