// A picture of a buffer with its wrong cells marked.
#pragma once

#include <string>

namespace tilefuzz::campaign::report {

// `cells` is as `wrongCellsOf` gives it. The result is a `figure` element, or empty if that is not.
[[nodiscard]] std::string drawWrongCells(const std::string& cells);

}  // namespace tilefuzz::campaign::report
