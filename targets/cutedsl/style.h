// The choices between spellings, from a program's options and the release.
#pragma once

#include <cstdint>
#include <string>

#include "ir/kernel.h"
#include "targets/options.h"
#include "targets/threads/threads.h"
#include "targets/version.h"

namespace tilefuzz::targets::cutedsl {

// A ternary keeps its type and takes records, and `cute.arch` has atomics.
inline constexpr Version kWithTypedTernaries{{4, 4, 0}};
inline constexpr Version kWithAtomics{{4, 4, 0}};
// Numbers have `abs` and `bitcast`.
inline constexpr Version kWithNumericMethods{{4, 5, 0}};
inline constexpr Version kWithFloatAtomics{{4, 6, 0}};
inline constexpr Version kWithWideRanges{{4, 6, 0}};
inline constexpr Version kWithDivmodSemantics{{4, 9, 0}};

inline constexpr int64_t kStaticSharedBytes = int64_t{48} << 10;

// The stages of the Python front end that are on. Blame switches one off by having the program
// spelled so that the stage has nothing to do.
struct Stages {
  bool forLoops = true;      // Else they are `while` loops.
  bool whileLoops = true;    // Else their condition is a variable.
  bool methods = true;       // Else `abs` and `bitcast` are functions of the file.
  bool conversions = true;   // Else a cast changes either the width or the sign.
  bool constants = true;     // Else each literal is an IR value, which Python cannot fold.
  bool elementTypes = true;  // Else each load names its type.
  bool andOr = true;         // Else they are calls of `if_generate`.
  bool ternaries = true;     // Likewise.
};

struct Style {
  enum class Views : uint8_t { Offset, Tile, Pointer };
  enum class Loops : uint8_t { Range, Constexpr, UnrollFull };

  Style(const ir::Kernel& kernel, const Version& release);

  Version version;
  Stages stages;
  ThreadOptions threads;
  Views views = Views::Offset;
  Loops loops = Loops::Range;
  bool fragments = false;
  std::string copy;  // The function of `cute` that moves a fragment, if any.
  bool typedLiterals = false;
  bool longChains = false;
  bool castMethods = false;
  bool ternaryMasks = false;
  bool staticShared = false;
  bool pointerParameters = false;
  bool pythonRemainder = false;
};

[[nodiscard]] OptionTable optionTable(const Version& version);

}  // namespace tilefuzz::targets::cutedsl
