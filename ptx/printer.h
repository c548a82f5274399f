// Writes PTX that ptxas and the parser read back with the same meaning. Comments are lost.
#pragma once

#include <string>

#include "ptx/module.h"

namespace tilefuzz::ptx {

[[nodiscard]] std::string print(const Module& module);
[[nodiscard]] std::string print(const Operand& operand);
// These two leave out the semicolon.
[[nodiscard]] std::string print(const Instruction& instruction);
[[nodiscard]] std::string print(const Variable& variable);

}  // namespace tilefuzz::ptx
