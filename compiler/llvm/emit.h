// Thread-level code as an LLVM module.
#pragma once

#include <llvm-c/Types.h>

#include <cstdint>

#include "ir/kernel.h"

namespace tilefuzz::compiler {

// Adds the kernel and its shared memory to an empty module.
void emitKernel(const ir::Kernel& kernel, int64_t sharedBytes, LLVMModuleRef module);

}  // namespace tilefuzz::compiler
