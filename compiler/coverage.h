// Which branches of the tile passes a program takes. docs/guidance.md describes it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "compiler/compiler.h"

namespace tilefuzz::compiler {

struct Coverage {
  std::vector<uint32_t> branches;  // In rising order. A number holds for one binary only.
  int64_t loweredNodes = 0;        // The size of what LLVM would be given.
  // The text of the program before the first pass that leaves the source language. It is empty if
  // no pass has changed it by then.
  std::string optimised;
};

// Every branch's number is below this.
[[nodiscard]] uint32_t branchCount();

// Runs the tile passes, and not LLVM.
[[nodiscard]] Judged<Coverage> cover(const ir::Kernel& kernel, const Options& options);

}  // namespace tilefuzz::compiler
