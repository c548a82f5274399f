// Runs the user's ptoas.
#pragma once

#include <string>
#include <vector>

#include "diagnostic/error.h"
#include "launch/verdict.h"
#include "process/descriptor.h"
#include "targets/pto/writer.h"

namespace tilefuzz::targets::pto {

struct Ptoas {
  std::string path;
  std::string version;
  ViewOp viewOp = ViewOp::Subview;

  // Gives the C++. A text that it cannot read is `undefined`, and the file has no name in the
  // summary.
  [[nodiscard]] Judged<std::string> compile(const std::string& source,
                                            const std::vector<std::string>& flags,
                                            process::Clock::duration limit) const;
};

// `which` is a path, or empty for the one on PATH. It is asked what it reads.
[[nodiscard]] Result<Ptoas> findPtoas(const std::string& which);

}  // namespace tilefuzz::targets::pto
