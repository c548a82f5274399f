// Writes programs as people do. Parsing a printed source program gives the same tree.
#pragma once

#include <string>

#include "ir/kernel.h"

namespace tilefuzz::ir {

[[nodiscard]] std::string print(const Kernel& kernel);
// For messages: variables keep their names even where two share one.
[[nodiscard]] std::string print(const Node& node);
[[nodiscard]] std::string toString(const Number& number);

}  // namespace tilefuzz::ir
