// The compilers that tilefuzz knows by name.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "targets/target.h"

namespace tilefuzz::targets {

struct KnownTarget {
  std::string name;
  std::string takes;  // What may stand after the `@`.
  // A text that shows a user's source to be for this compiler.
  std::string telltale;
  std::vector<std::string> packages;  // On PyPI, whose releases are the target's.
  // It is given what stands after the `@`.
  std::function<Result<std::unique_ptr<Target>>(const std::string& which)> make;
};

// All but the built-in one.
[[nodiscard]] std::vector<KnownTarget> knownTargets();

// The name of the compiler that a kernel is written for, if only one fits.
[[nodiscard]] std::optional<std::string> targetFor(const Source& source);

}  // namespace tilefuzz::targets
