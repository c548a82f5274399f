// The tensors of a kernel: its parameters, its shared buffers, and views of both.
#pragma once

#include <cstdint>
#include <string>

#include "targets/cutedsl/expressions.h"
#include "targets/printing/code.h"

namespace tilefuzz::targets::cutedsl {

// With padding and alignment.
[[nodiscard]] int64_t sharedBytes(const ir::Kernel& kernel);

[[nodiscard]] bool isSwizzled(const ir::Variable& buffer, const ir::Kernel& kernel);

// All of the kernel's, wherever they are declared.
void allocateShared(Module& module, Code& code);

// The tensor that the host makes from the pointer of that name.
[[nodiscard]] std::string tensorOf(const ir::Parameter& buffer, Module& module);

// The tensor for a place of slices and integers, none of which has an effect.
[[nodiscard]] std::string viewOf(const ir::Expr& place, Module& module, Expressions& expressions);

}  // namespace tilefuzz::targets::cutedsl
