// Completion for shells. Their scripts ask `tilefuzz complete WORD...`, so what they offer always
// comes from the command table of the binary at hand.
#pragma once

#include <span>
#include <string>

#include "harness/command.h"

namespace tilefuzz::harness {

// Prints a shell's script.
[[nodiscard]] Command completionCommand();

// What the last of the words after `tilefuzz` may become: a line for each, with a tab and its
// meaning if it has one. The one line `:files` or `:folders` leaves the search to the shell.
[[nodiscard]] std::string completionsOf(std::span<const Command> commands,
                                        std::span<const std::string> words);

}  // namespace tilefuzz::harness
