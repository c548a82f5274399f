// A second opinion from compute-sanitizer. It is evidence and never a verdict, because it also
// objects to races that cannot change a result.
//
// compute-sanitizer wraps a whole process, so it is given this very program with special
// arguments. A program that uses it must begin with:
//
//   if (auto status = gpu::replayIfAsked(argc, argv)) return *status;
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "executor/gpu/gpu.h"
#include "executor/gpu/job.h"

namespace tilefuzz::executor::gpu {

// Tries memcheck, racecheck and synccheck. It gives the first objection as one line that begins
// with the tool's name, or nothing if none objects.
[[nodiscard]] Result<std::optional<std::string>> sanitize(const Options& options,
                                                          const Source& code,
                                                          const launch::Launch& launch);

// Runs many jobs in one process under one tool, which saves a start-up of seconds for each. It
// gives the tool's reports, each as one line. They name the entry that they are about.
[[nodiscard]] Result<std::vector<std::string>> runSanitizer(const Options& options,
                                                            std::string_view tool,
                                                            const std::vector<Job>& jobs);

// If these are the special arguments, runs their jobs and gives the exit status.
[[nodiscard]] std::optional<int> replayIfAsked(int argc, const char* const* argv);

}  // namespace tilefuzz::executor::gpu
