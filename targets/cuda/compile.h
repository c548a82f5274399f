// Runs a CUDA compiler in a worker, and says whose fault a failure is.
#pragma once

#include <string>
#include <vector>

#include "targets/cuda/toolchain.h"
#include "targets/worker.h"

namespace tilefuzz::targets::cuda {

struct Request {
  Toolchain toolchain;
  std::string source;
  std::string ownPath;  // Of a user's own source. An error in any other is the printer's.
  std::vector<std::string> flags;
};

struct Output {
  std::string text;
  std::vector<std::string> changedBy;  // The classes of the LLVM passes that said so.
};

// All its requests must name one toolchain.
class Compiler {
 public:
  Compiler();

  [[nodiscard]] Judged<Output> compile(const Request& request, process::Clock::duration limit);

 private:
  Worker worker_;
};

}  // namespace tilefuzz::targets::cuda
