// Runs a program to its end.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "process/child.h"

namespace tilefuzz::process {

struct Completed {
  Ending ending;       // Its log is the standard error.
  std::string output;  // The standard output.
};

// It is an error only if the program cannot be started. Both standard streams are files that can
// seek, so a program that wants file names may be given /dev/stdin and /dev/stdout.
[[nodiscard]] Result<Completed> run(const Command& command, Clock::duration timeout,
                                    std::string_view input = {});

// The path of an executable: `name` itself if it has a slash, or else its first place on PATH.
[[nodiscard]] std::optional<std::string> findProgram(const std::string& name);

}  // namespace tilefuzz::process
