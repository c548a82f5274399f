// The two suites of trials. Both are read from the root of the repository.
#pragma once

#include "tests/executor/answers/trial.h"

namespace tilefuzz::answers {

// One trial for each instruction form, named by it.
[[nodiscard]] Result<Suite> conformanceSuite();

// One trial for each CUDA kernel and each build of it, named KERNEL/BUILD. The PTX of the builds is
// looked for beside the running program.
[[nodiscard]] Result<Suite> corpusSuite();

}  // namespace tilefuzz::answers
