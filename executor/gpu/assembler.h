// Turns PTX and a launch into a job, with one call of ptxas. The driver's own compiler is never
// used: it takes a lock, so it does not scale with the cores.
#pragma once

#include <optional>
#include <string>

#include "diagnostic/source.h"
#include "executor/gpu/job.h"
#include "process/command.h"

namespace tilefuzz::executor::gpu {

struct Assembler {
  std::string ptxas;  // Its path.
  int chip = 0;
  std::optional<int> level;  // Of its optimiser, if not the default.

  // The job runs the kernel against each guard, and then its delayed twin, if it needs one.
  // PTX that ptxas refuses is bad input, or is unsupported if it is only too new. A crash of ptxas
  // is a finding.
  [[nodiscard]] Judged<Job> prepare(const Source& code, const launch::Launch& launch,
                                    int delayedRuns) const;

  [[nodiscard]] process::Command command(const ptx::Module& module, const launch::Launch& launch,
                                         bool withTwin) const;
};

// Runs an assembler's `command` on the code. Its output is the cubin.
[[nodiscard]] Judged<process::Completed> assemble(const process::Command& ptxas,
                                                  const Source& code);

}  // namespace tilefuzz::executor::gpu
