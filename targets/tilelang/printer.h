// Writes a kernel as a Python file for TileLang.
#pragma once

#include <string>

#include "ir/kernel.h"
#include "launch/verdict.h"
#include "targets/version.h"

namespace tilefuzz::targets::tilelang {

[[nodiscard]] Judged<std::string> print(const ir::Kernel& kernel, const Version& version);

}  // namespace tilefuzz::targets::tilelang
