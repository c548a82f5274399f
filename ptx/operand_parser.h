// Parses operands, initialisers and constant expressions, for the parser alone.
#pragma once

#include <cstdint>

#include "ptx/lexer.h"
#include "ptx/module.h"

namespace tilefuzz::ptx {

// Parentheses make a list in a call, and group an expression elsewhere.
[[nodiscard]] Operand parseOperand(Lexer& lexer, bool inCall = false);

// One literal, which must lie in [0, limit].
[[nodiscard]] int64_t parseCount(Lexer& lexer, int64_t limit);

}  // namespace tilefuzz::ptx
