// The ways in which one program can be written in CUDA C++, and the options that choose them.
#pragma once

#include "targets/options.h"
#include "targets/threads/threads.h"

namespace tilefuzz::targets::cuda {

// As the value of a drawn option, it means the same as leaving the option out. It lets a user keep
// a campaign from drawing one.
inline constexpr std::string_view kDefaultValue = "default";

struct Style {
  ThreadOptions threads;
  bool restrictInputs = false;
  bool restrictOutputs = false;
  bool constInputs = true;
  bool launchBounds = false;
  bool dynamicShared = false;
  bool readOnlyLoads = false;
  bool aligned = false;
  bool copiesByMemcpy = false;
  bool intrinsics = false;
  bool halvesAsFloats = false;
  bool wideIndices = false;
  bool structArguments = false;
  bool referenceArguments = false;
  bool shiftsNegatives = false;  // C++20 defines it.
  std::string functionQualifier;
  std::string unrollPragma;  // For loops with no hint of their own.
};

[[nodiscard]] OptionTable styleOptions();
[[nodiscard]] Style styleOf(const ir::Kernel& kernel);

// Whether threads may see each other's plain writes to global memory, which `__restrict__` denies.
[[nodiscard]] bool sharesGlobalWrites(const ir::Kernel& kernel);

}  // namespace tilefuzz::targets::cuda
