// LLVM's JSON parser recurses without a limit, so text from outside goes through here.
#pragma once

#include <llvm/Support/JSON.h>

#include <string_view>

#include "diagnostic/error.h"

namespace tilefuzz {

[[nodiscard]] Result<llvm::json::Value> parseJson(std::string_view text);

}  // namespace tilefuzz
