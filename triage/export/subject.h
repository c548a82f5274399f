// What all forms say about a failure.
#pragma once

#include <string>

#include "triage/export/export.h"

namespace tilefuzz::triage {

// "triton 3.6.0", or "builtin 0.1.0 (--fault eager-ternary)".
[[nodiscard]] std::string compilerName(const Setup& setup, const Judge& judge);
// Whether the compiler is PTOAS, whose chips, language and executor are its own.
[[nodiscard]] bool isForAscend(const Setup& setup);
[[nodiscard]] std::string archOf(const ir::Kernel& kernel);

// The verdict with its evidence and the blame, as `run` prints it.
[[nodiscard]] std::string accountOf(const Subject& subject);

// Whether the simulator alone does not see the failure.
[[nodiscard]] bool needsGpu(const Case& failure);
// The `tilefuzz run` that gives the file at `path` to that compiler.
[[nodiscard]] std::string replayCommand(const Setup& setup, const Case& failure,
                                        const std::string& path);

// The head of a test: the compiler, the chip, the account and the good compiler.
[[nodiscard]] std::string introduce(const Subject& subject);

// The tool of compute-sanitizer that sees such a failure where the values are right. Empty if the
// values show it.
[[nodiscard]] std::string sanitizerToolFor(const Judgement& failure);
// For a form that runs on a GPU, where some failures do not show.
void noteIfHardwareMayHide(const Case& failure, Export& result);

// For a form that holds the program's text, and not its inputs.
void noteInputFiles(const ir::Kernel& kernel, Export& result);

}  // namespace tilefuzz::triage
