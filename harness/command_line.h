// Reads a command's words, and writes its help.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness/command.h"

namespace tilefuzz::harness {

// With those that every command has.
[[nodiscard]] Flags flagsOf(const Command& command);
[[nodiscard]] std::string longName(const Flag& flag);

// Throws `BadInput`. With --help, nothing is required.
[[nodiscard]] Arguments parseArguments(const Command& command,
                                       const std::vector<std::string>& words);

[[nodiscard]] std::string helpFor(const Command& command);
[[nodiscard]] std::string overviewOf(std::span<const Command> commands);

}  // namespace tilefuzz::harness
