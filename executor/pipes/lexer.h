// Splits the C++ that ptoas writes into tokens.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace tilefuzz::executor::pipes {

struct Token {
  // A name holds its `::`, but not the namespace `pto`. A directive is the whole line, trimmed.
  enum class Kind : uint8_t { Name, Number, Mark, Directive, End };

  Kind kind = Kind::End;
  std::string_view text;
  int line = 0;
};

// Comments, `#include` and `#pragma` are left out. `>>` comes as two marks, since it may close two
// templates. The last token is `End`.
[[nodiscard]] std::vector<Token> tokenize(std::string_view text);

}  // namespace tilefuzz::executor::pipes
