// Reads forms.txt, the list of instruction forms. It holds families such as
//
//   mad.wide.<u|s><16|32> : W = T T W
//
// Left of the colon stand patterns: `<a|b>` is a choice, and `~NOTE` tells apart two forms of one
// instruction. Right of it stand the results and the operands, by the kinds of operands.h, and then
// the least chip and the tolerance, if any: `sm_90`, `ulps=2`, `relative=-23` for 2^-23, `any-nan`.
// `T` is the instruction's last type, `D` the one before it and `W` twice as wide as `T`. `4*T` is
// a vector, whose length `V` takes from the instruction, and `[T]` is a cell of memory.
//
// Indented lines give PTX to run in place of the bare instruction, or to stand before the kernel if
// they begin with `^`. In them `$op` is the instruction, `$note` its note, `$T` its last type, and
// `$d` and `$a` are all results and all operands. conformance.cpp lists the registers that they may
// use. `$name = TEXT` defines a shorthand, `#` opens a section and `//` a comment.
#pragma once

#include <string>
#include <vector>

#include "tests/executor/answers/trial.h"

namespace tilefuzz::answers {

struct Family {
  std::string section;
  std::vector<std::string> patterns;
  std::vector<std::string> results;
  std::vector<std::string> operands;
  int chip = 80;
  Tolerance tolerance;
  std::string prelude;
  std::string body;

  // Each is an instruction with its note.
  [[nodiscard]] std::vector<std::string> forms() const;
};

[[nodiscard]] Result<std::vector<Family>> readFamilies();

// The page of the docs that lists them.
[[nodiscard]] std::string describe(const std::vector<Family>& families);

[[nodiscard]] std::string replaceAll(std::string text, const std::string& from,
                                     const std::string& to);

}  // namespace tilefuzz::answers
