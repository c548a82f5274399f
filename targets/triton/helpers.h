// The @triton.jit functions that a kernel may call for what Triton has no word for.
#pragma once

#include <string>
#include <string_view>

namespace tilefuzz::targets::triton {

[[nodiscard]] std::string defineHelper(std::string_view name);

}  // namespace tilefuzz::targets::triton
