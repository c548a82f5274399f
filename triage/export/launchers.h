// How the users of each Python compiler launch a kernel.
#pragma once

#include <string>

#include "triage/judge.h"

namespace tilefuzz::triage {

struct Launcher {
  std::string kernel;  // The printed source, less what it does as a script.
  std::string name;    // Of its kernel.
  // The body of a function, indented. It is given `torch`, and in `tensors` one for each buffer.
  std::string call;
};

[[nodiscard]] bool hasLauncher(std::string_view target);
[[nodiscard]] Launcher launcherFor(std::string_view target, const Case& failure,
                                   const std::string& source);

// A word of listing.h.
[[nodiscard]] std::string pythonValue(const std::string& word);

// TileLang's pass configs among the kernel's options, as a dictionary.
[[nodiscard]] std::string passConfigsOf(const ir::Kernel& kernel);

}  // namespace tilefuzz::triage
