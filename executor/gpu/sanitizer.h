// A second opinion from compute-sanitizer. It is evidence and never a verdict, because it also
// objects to races that cannot change a result.
//
// compute-sanitizer wraps a whole process, so it is given this very program with special
// arguments. A program that uses it must begin with:
//
//   if (auto status = gpu::replayIfAsked(argc, argv)) return *status;
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "executor/gpu/gpu.h"
#include "executor/gpu/job.h"

namespace tilefuzz::executor::gpu {

// Tries memcheck, racecheck and synccheck. It gives the first objection as one line that begins
// with the tool's name, or nothing if none objects.
[[nodiscard]] Result<std::optional<std::string>> sanitize(const Options& options,
                                                          const Source& code,
                                                          const launch::Launch& launch);

struct Sanitized {
  std::vector<std::string> reports;  // Each is one line, and names the entry that it is about.
  size_t jobsFinished = 0;           // A job that faults or hangs is the last to start.
};

// Runs many jobs in one process under one tool, which saves a start-up of seconds for each.
[[nodiscard]] Result<Sanitized> runSanitizer(const Options& options, const std::string& tool,
                                             const std::vector<Job>& jobs);

// If these are the special arguments, runs their jobs and gives the exit status.
[[nodiscard]] std::optional<int> replayIfAsked(int argc, const char* const* argv);

}  // namespace tilefuzz::executor::gpu
